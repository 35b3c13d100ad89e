#pragma once

#include <memory>

#include "http/url.hpp"
#include "http2/session.hpp"

namespace mishap::http2 {

/// An HTTP/2 connection to an origin.
class OriginSession : Pinned {
 public:
  explicit OriginSession(std::unique_ptr<net::Connection> connection)
      : connection_(std::move(connection)), session_(*connection_) {}

  /// Runs until the connection has ended, and keeps the session alive that long.
  static Task<> run(std::shared_ptr<OriginSession> self);

  Session& session() { return session_; }
  const net::Connection& connection() const { return *connection_; }
  std::unique_ptr<stream::OriginStream> send_request(const http::Request& request, const http::Origin& origin);
  /// Whether it has carried no request since this was last asked.
  bool lay_idle() { return !std::exchange(used_, false) && session_.open_streams() == 0; }

 private:
  std::unique_ptr<net::Connection> connection_;
  Session session_;
  bool used_ = true;
};

}  // namespace mishap::http2
