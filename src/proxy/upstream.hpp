#pragma once

#include <memory>

#include "base/error.hpp"
#include "http/url.hpp"
#include "stream/stream.hpp"

namespace mishap::proxy {

/// What the client's connection is like, as far as choosing an origin's depends on it.
struct ClientTraits {
  bool tls = false;
  /// This is its first request.
  bool fresh = true;
};

/// Whatever answers the requests that no fault does: an origin, or a stand-in for one.
class Upstream : Pinned {
 public:
  using Opened = Result<std::unique_ptr<stream::OriginStream>>;

  virtual ~Upstream() = default;
  virtual const http::Origin& origin() const = 0;
  /// Sends the request's head. The request must outlive the stream.
  virtual Task<Opened> send(const http::Request& request, ClientTraits client) = 0;
};

}  // namespace mishap::proxy
