#include "proxy/dialer.hpp"

#include <fmt/format.h>

#include "net/socket.hpp"

namespace mishap::proxy {
namespace {

std::unexpected<std::string> cannot_reach(const http::Origin& origin, const Route& route, std::string_view why) {
  const std::string way = route.parent             ? " through the proxy " + route.parent->address.host_port()
                          : route.target != origin ? " at " + route.target.host_port()
                                                   : "";
  return fail(fmt::format("cannot reach {}{}: {}", origin.host_port(), way, why));
}

}  // namespace

Task<Dialer::Dialled> Dialer::dial(const Route& route, const http::Origin& origin, const net::Address* own) {
  const http::Origin& next_hop = route.parent ? route.parent->address : route.target;
  auto addresses = co_await resolver_.resolve(next_hop.host, next_hop.port);
  if (!addresses) co_return cannot_reach(origin, route, addresses.error());
  for (const net::Address& address : *addresses) {
    if (trust_ == Trust::Usual && address.is_local() && contains(routes_.guarded_ports, address.port()))
      co_return cannot_reach(origin, route, "it leads to the Toxiproxy API, which is for this machine alone");
    if (own != nullptr &&
        (address.reachable() == *own || (own->is_unspecified() && address.is_local() && address.port() == own->port())))
      co_return cannot_reach(origin, route, "the port forwards to itself");
  }
  auto socket = co_await net::connect_to(std::move(*addresses));
  if (!socket) co_return cannot_reach(origin, route, socket.error());
  co_return std::make_unique<net::Connection>(std::move(*socket));
}

Task<Dialer::Dialled> Dialer::connect(const http::Origin& origin) {
  const Result<Route> route = routes_.to(origin);
  if (!route) co_return cannot_reach(origin, {.target = origin}, route.error());
  Dialled connection = co_await dial(*route, origin);
  if (const auto& parent = route->parent; connection && parent) {
    const auto opened = co_await http1::open_tunnel(**connection, route->target.host_port(), parent->credentials);
    if (!opened) co_return cannot_reach(origin, *route, opened.error());
  }
  co_return connection;
}

Task<Dialer::Dialled> Dialer::connect_port(const http::Origin& origin, const net::Address& own) {
  const Result<Route> route = origin.port == 0 ? fail("it is not HOST:PORT") : routes_.directly_to(origin);
  if (!route) co_return cannot_reach(origin, {.target = origin}, route.error());
  co_return co_await dial(*route, origin, &own);
}

Task<Result<std::unique_ptr<http1::OriginLink>>> Dialer::connect_for_requests(const http::Origin& origin) {
  auto link = std::make_unique<http1::OriginLink>();
  const Result<Route> route = routes_.to(origin);
  const std::optional<ParentProxy> parent = route && route->target == origin ? route->parent : std::nullopt;
  Dialled connection = co_await (parent ? dial(*route, origin) : connect(origin));
  if (!connection) co_return fail(connection.error());
  link->connection = std::move(*connection);
  if (parent) {
    link->target_prefix = origin.url();
    link->proxy_credentials = parent->credentials;
  }
  co_return link;
}

Task<Result<void>> Dialer::secure(net::Connection& connection, const http::Origin& origin,
                                  const std::string& server_name, std::span<const std::string_view> protocols) {
  const auto secured = co_await connection.secure(tls_.session(server_name, protocols));
  if (!secured) co_return fail(explain_tls_failure(origin, secured.error()));
  co_return secured;
}

std::string explain_tls_failure(const http::Origin& origin, std::string_view error) {
  const std::string remedy = error.contains("client certificate") ? "; try --no-decrypt " + origin.host
                             : error.contains("issuer") || error.contains("self-signed")
                                 ? "; if it is yours, name its CA with --upstream-ca"
                                 : "";
  return fmt::format("TLS with {} failed: {}{}", origin.host_port(), error, remedy);
}

}  // namespace mishap::proxy
