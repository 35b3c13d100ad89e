#include "proxy/listener.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "net/resolver.hpp"
#include "net/socket.hpp"

namespace mishap::proxy {

Result<Forward> Forward::parse(std::string_view text) {
  std::string_view url = text;
  const std::string_view place = take_until(url, '=');
  const http::UrlParts listen =
      place.contains(':') ? http::split_url(place) : http::UrlParts{.host = "127.0.0.1", .port = place};
  const auto port = parse_number<uint16_t>(listen.port);
  if (!port || url.empty())
    return fail(fmt::format("'{}' is not [HOST:]PORT=URL, such as 9000=https://api.example.com", text));
  const auto addresses = net::resolve_now(http::normalize_host(listen.host));
  if (!addresses) return fail(fmt::format("cannot listen on '{}': {}", listen.host, addresses.error()));
  return to(url, addresses->front().with_port(*port));
}

Result<Forward> Forward::to(std::string_view url, const net::Address& listen) {
  http::UrlParts parts = http::split_url(url);
  const bool tcp = iequals(parts.scheme, "tcp");
  if (tcp && (parts.port.empty() || parts.target.size() > 1))
    return fail(fmt::format("'{}' is not tcp://HOST:PORT", url));
  if (tcp) parts.scheme = "http";
  const auto origin = http::Origin::from(parts);
  if (!origin || parts.scheme.empty()) return fail(fmt::format("'{}' is not an http://, https:// or tcp:// URL", url));
  const bool plain_path =
      std::ranges::none_of(parts.target, [](char c) { return is_control(c) || c == ' ' || c == '?' || c == '#'; });
  if (!parts.userinfo.empty() || !plain_path) return fail("the URL may have a path, but no login, query or fragment");
  if (origin->port == listen.port() && net::is_loopback_host(origin->host))
    return fail(fmt::format("port {} would forward to itself", listen.port()));
  return Forward{.listen = listen,
                 .origin = *origin,
                 .tcp = tcp,
                 .host_field = origin->authority(),
                 .path_prefix = std::string(parts.target.substr(0, parts.target.find_last_not_of('/') + 1))};
}

faults::Endpoint Forward::endpoint() const {
  faults::Endpoint endpoint(origin);
  endpoint.add_name({.host = listen.reachable().host(), .port = listen.port()});
  if (known_as) endpoint.add_name(*known_as);
  return endpoint;
}

Listener Listener::open(const net::Address& address, std::optional<Forward> forward) {
  auto socket = net::listen_on(address);
  if (!socket)
    throw SetupError(fmt::format("cannot listen on {}: {}", address.to_string(), errno_text(socket.error())));
  const net::Address bound = net::Address::local_of(socket->get()).value_or(address);
  if (forward) forward->listen = bound;
  return {.socket = std::move(*socket), .address = bound, .forward = std::move(forward)};
}

}  // namespace mishap::proxy
