#include "proxy/routes.hpp"

#include <fmt/format.h>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "net/address.hpp"

namespace mishap::proxy {
namespace {

/// Removes `HOST:` from the front of `text`. An IPv6 address is in brackets.
std::optional<std::string> take_host(std::string_view& text) {
  const bool bracketed = text.starts_with('[');
  const size_t colon = text.find(':', bracketed ? text.find(']') : 0);
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view host = bracketed ? text.substr(1, colon - 2) : text.substr(0, colon);
  text.remove_prefix(colon + 1);
  if (!host.empty() && !http::Origin::from({.host = host})) return std::nullopt;
  return http::normalize_host(host);
}

std::optional<uint16_t> take_port(std::string_view& text) {
  const std::string_view digits = take_until(text, ':');
  return digits.empty() ? 0 : parse_number<uint16_t>(digits);
}

std::optional<Result<ParentProxy>> read_parent(const Environment& environment, std::string_view variable,
                                               const std::vector<uint16_t>& own_ports) {
  if (environment.get_either_case(variable).empty()) variable = "ALL_PROXY";
  const std::string url = environment.get_either_case(variable);
  if (url.empty()) return std::nullopt;
  http::UrlParts parts = http::split_url(trim(url));
  const auto address = http::Origin::from(parts);
  if (!address || address->tls)
    return fail(fmt::format("{} is not an http:// URL, the only kind of proxy that mishap follows", variable));
  if (net::is_loopback_host(address->host) && contains(own_ports, address->port)) return std::nullopt;
  ParentProxy parent{.address = *address};
  if (!parts.userinfo.empty()) {
    const std::string user = http::percent_decode(take_until(parts.userinfo, ':'));
    parent.credentials = "Basic " + base64_encode(user + ":" + http::percent_decode(parts.userinfo));
  }
  return parent;
}

/// An entry of NO_PROXY: `*`, a name with its subdomains, or an address, each with an optional port; or a network.
bool covers(std::string_view entry, const http::Origin& target) {
  if (entry == "*") return true;
  const auto address = net::Address::parse(target.host);
  if (const auto network = net::Network::parse(entry)) return address && network->holds(*address);
  const http::UrlParts parts = http::split_url(entry);
  if (!parts.port.empty() && parse_number<uint16_t>(parts.port) != target.port) return false;
  const std::string name =
      http::normalize_host(parts.host.substr(std::min(parts.host.size(), parts.host.find_first_not_of("*."))));
  return target.host == name || (!address && target.host.ends_with("." + name));
}

}  // namespace

Result<ConnectTo> ConnectTo::parse(std::string_view text) {
  std::string_view rest = text;
  auto host = take_host(rest);
  const auto port = take_port(rest);
  auto to_host = take_host(rest);
  const auto to_port = take_port(rest);
  if (!host || !port || !to_host || !to_port || !rest.empty()) {
    return fail(fmt::format("'{}' is not HOST:PORT:TO_HOST:TO_PORT, such as api.example.com:443:127.0.0.1:8443", text));
  }
  return ConnectTo{.host = std::move(*host), .port = *port, .to_host = std::move(*to_host), .to_port = *to_port};
}

Routes::Routes(std::vector<ConnectTo> connect_to, const Environment& environment,
               const std::vector<uint16_t>& own_ports, Offline offline)
    : connect_to_(std::move(connect_to)),
      for_http_(read_parent(environment, "HTTP_PROXY", own_ports)),
      for_https_(read_parent(environment, "HTTPS_PROXY", own_ports)),
      no_proxy_(environment.get_either_case("NO_PROXY")),
      offline_(offline) {
  std::ranges::replace(no_proxy_, ' ', ',');
}

http::Origin Routes::target_of(const http::Origin& origin) const {
  http::Origin target{
      .tls = origin.tls, .host = origin.address.empty() ? origin.host : origin.address, .port = origin.port};
  const auto rule = std::ranges::find_if(connect_to_, [&](const ConnectTo& candidate) {
    return (candidate.host.empty() || candidate.host == origin.host) &&
           (candidate.port == 0 || candidate.port == origin.port);
  });
  if (rule != connect_to_.end()) {
    if (!rule->to_host.empty()) target.host = rule->to_host;
    if (rule->to_port != 0) target.port = rule->to_port;
  }
  return target;
}

bool Routes::is_off_limits(const http::Origin& origin) const {
  if (offline_ == Offline::EvenIfRedirected && !net::is_loopback_host(origin.host)) return true;
  return is_offline() && !net::is_loopback_host(target_of(origin).host);
}

Result<Route> Routes::directly_to(const http::Origin& origin) const {
  if (is_off_limits(origin)) return fail("--offline keeps all traffic on this machine");
  return Route{.target = target_of(origin)};
}

Result<Route> Routes::to(const http::Origin& origin) const {
  Result<Route> route = directly_to(origin);
  const auto& parent = origin.tls ? for_https_ : for_http_;
  // A client that has resolved the name was about to connect by itself.
  if (!route || !parent || !origin.address.empty() || is_exempt(route->target)) return route;
  if (!*parent) return fail(parent->error());
  route->parent = **parent;
  return route;
}

bool Routes::is_exempt(const http::Origin& target) const {
  return net::is_loopback_host(target.host) ||
         std::ranges::any_of(split(no_proxy_, ','), [&](std::string_view entry) { return covers(entry, target); });
}

}  // namespace mishap::proxy
