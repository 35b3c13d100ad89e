#pragma once

#include <memory>

#include "http1/origin.hpp"
#include "net/connection.hpp"
#include "net/resolver.hpp"
#include "net/tls_context.hpp"
#include "proxy/routes.hpp"

namespace mishap::proxy {

/// Makes one worker's connections to origins. Each failure is a sentence for the user.
class Dialer : Pinned {
 public:
  using Dialled = Result<std::unique_ptr<net::Connection>>;

  enum class Trust : bool { Usual, GuardedPortsToo };
  Dialer(const Routes& routes, const net::Roots& roots, Trust trust = Trust::Usual)
      : routes_(routes), tls_(roots), trust_(trust) {}

  const Routes& routes() const { return routes_; }

  /// A bare byte stream to the origin, through a parent proxy's tunnel if need be.
  Task<Dialled> connect(const http::Origin& origin);
  /// For a TCP port on `own`: never through a parent proxy, nor back to that port.
  Task<Dialled> connect_port(const http::Origin& origin, const net::Address& own);
  /// For plain HTTP/1, which a parent proxy takes without a tunnel.
  Task<Result<std::unique_ptr<http1::OriginLink>>> connect_for_requests(const http::Origin& origin);
  /// Starts TLS on a connection to `origin`, and verifies that it is `server_name`.
  Task<Result<void>> secure(net::Connection& connection, const http::Origin& origin, const std::string& server_name,
                            std::span<const std::string_view> protocols);

 private:
  Task<Dialled> dial(const Route& route, const http::Origin& origin, const net::Address* own = nullptr);

  const Routes& routes_;
  net::Resolver resolver_;
  net::TlsClient tls_;
  Trust trust_;
};

/// What to tell the user when TLS with an origin has failed.
std::string explain_tls_failure(const http::Origin& origin, std::string_view error);

}  // namespace mishap::proxy
