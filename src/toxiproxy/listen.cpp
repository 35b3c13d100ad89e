#include "toxiproxy/listen.hpp"

#include "net/resolver.hpp"
#include "net/socket.hpp"
#include "toxiproxy/wire.hpp"

namespace mishap::toxiproxy {

net::Address resolve_listen(const std::string& text, Reach reach) {
  const auto refuse = [&](std::string_view why) {
    return Refusal(500, fmt::format("listen tcp: address {}: {}", text, why));
  };
  const size_t colon = text.rfind(':');
  if (!text.empty() && (colon == std::string::npos || text.ends_with(']'))) throw refuse("missing port in address");
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.contains(':')) {
    throw refuse("too many colons in address");
  }
  const std::string digits = text.substr(colon + 1);
  const auto port = digits.empty() ? 0 : parse_number<uint16_t>(digits);
  if (!port) throw refuse("invalid port");

  const auto addresses = net::resolve_now(host.empty() ? "::" : http::normalize_host(host));
  if (!addresses) throw Refusal(500, fmt::format("listen tcp: lookup {}: no such host", host));
  const auto ipv4 = std::ranges::find(*addresses, AF_INET, &net::Address::family);
  const net::Address address = (ipv4 != addresses->end() ? *ipv4 : addresses->front()).with_port(*port);
  if (address.is_unspecified())
    return reach == Reach::Anywhere ? *net::Address::parse("::", *port) : net::Address::loopback(AF_INET, *port);
  if (reach == Reach::Loopback && !address.is_loopback())
    throw refuse("it is open to other machines, so mishap serve needs --allow");
  return address;
}

proxy::Listener listen_at(const net::Address& address) {
  auto socket = net::listen_on(address);
  if (!socket && socket.error() == EAFNOSUPPORT && address.is_unspecified())
    socket = net::listen_on(*net::Address::parse("0.0.0.0", address.port()));
  if (!socket)
    throw Refusal(500,
                  fmt::format("listen tcp {}: bind: {}", address.to_string(), to_lower(errno_text(socket.error()))));
  const net::Address bound = net::Address::local_of(socket->get()).value_or(address);
  return {.socket = std::move(*socket), .address = bound};
}

}  // namespace mishap::toxiproxy
