#pragma once

#include <memory>
#include <string>

#include "net/connection.hpp"
#include "stream/stream.hpp"

namespace mishap::http1 {

/// A connection to an origin, or to a proxy that takes plain requests for it.
struct OriginLink {
  std::unique_ptr<net::Connection> connection;
  /// For a proxy: what makes a target absolute, and the value of Proxy-Authorization.
  std::string target_prefix;
  std::string proxy_credentials;
  uint64_t requests = 0;
};

class LinkOwner {
 public:
  virtual ~LinkOwner() = default;
  virtual void take_back(std::unique_ptr<OriginLink> link, bool reusable) = 0;
};

/// Sends the request's head. The link goes to `owner` when the stream is destroyed; `request` must last until then.
std::unique_ptr<stream::OriginStream> send_request(std::unique_ptr<OriginLink> link, LinkOwner& owner,
                                                   const http::Request& request);

/// Asks the proxy at the other end for a tunnel to `host_port`.
Task<Result<void>> open_tunnel(net::Connection& proxy, std::string host_port, std::string credentials);

}  // namespace mishap::http1
