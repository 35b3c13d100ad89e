#include "runner/network_flags.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
#include "net/resolver.hpp"
#include "process/trust.hpp"
#include "runner/base_urls.hpp"

namespace mishap::runner {
namespace {

template <class T>
std::vector<T> parse_each(std::string_view flag, const std::vector<std::string>& values,
                          Result<T> (*parse)(std::string_view)) {
  std::vector<T> parsed;
  parsed.reserve(values.size());
  for (const std::string& value : values) parsed.push_back(from_flag(flag, parse(value)));
  return parsed;
}

Result<faults::UrlPattern> parse_host_pattern(std::string_view text) {
  const http::UrlParts parts = http::split_url(text);
  if (parts.target.size() > 1)
    return fail(fmt::format("'{}' has a path, which cannot be seen without decrypting; write HOST or HOST:PORT", text));
  return faults::UrlPattern::parse(parts.authority);
}

Result<net::Network> parse_network(std::string_view text) {
  if (const auto network = net::Network::parse(text)) return *network;
  return fail(fmt::format("'{}' is not an address or a network, such as 192.168.1.0/24", text));
}

/// An open proxy would let anyone who can reach it into this machine's own ports.
void check_exposure(const net::Address& host, const std::vector<proxy::Forward>& forwards,
                    const proxy::Access& access) {
  if (!access.login.empty() && !access.login.contains(':'))
    throw UsageError("--proxy-auth takes a user and a password, with a colon between them");
  if (!access.allowed.empty()) return;
  if (!host.is_loopback() && access.login.empty())
    throw UsageError(
        fmt::format("--host {} is open to other machines, so it needs --proxy-auth or --allow", host.host()));
  for (const proxy::Forward& forward : forwards) {
    if (!forward.listen.is_loopback())
      throw UsageError(fmt::format("--forward: {} is not a loopback address; only serve may listen there, with --allow",
                                   forward.listen.host()));
  }
}

}  // namespace

void set_up_network(const NetworkFlags& flags, const Environment& inherited, const llm::Provider* provider,
                    proxy::Shared& shared) {
  auto forwards = parse_each("--forward", flags.forward, proxy::Forward::parse);
  const net::Address host = from_flag("--host", net::resolve_now(http::normalize_host(flags.host))).front();
  shared.access = {.allowed = parse_each("--allow", flags.allow, parse_network), .login = flags.proxy_auth};
  check_exposure(host, forwards, shared.access);
  if (flags.base_url || flags.offline)
    std::ranges::move(base_url_forwards(inherited, provider, flags.offline), std::back_inserter(forwards));
  auto connect_to = parse_each("--connect-to", flags.connect_to, proxy::ConnectTo::parse);
  shared.no_decrypt = parse_each("--no-decrypt", flags.no_decrypt, parse_host_pattern);
  shared.roots = process::find_roots(inherited);
  for (const std::string& file : flags.upstream_ca) {
    if (shared.roots.add_pem(from_flag("--upstream-ca", read_file(file))) == 0) {
      throw UsageError(fmt::format("--upstream-ca: {} holds no PEM certificate", file));
    }
  }

  shared.listeners.push_back(proxy::Listener::open(host.with_port(flags.port)));
  shared.api = proxy::Listener::open(host.with_port(flags.api_port));
  for (const proxy::Forward& forward : forwards)
    shared.listeners.push_back(proxy::Listener::open(forward.listen, forward));
  std::vector<uint16_t> own_ports;
  own_ports.reserve(shared.listeners.size());
  for (const proxy::Listener& listener : shared.listeners) own_ports.push_back(listener.address.port());
  shared.routes = proxy::Routes(std::move(connect_to), inherited, own_ports,
                                flags.sealed    ? proxy::Offline::EvenIfRedirected
                                : flags.offline ? proxy::Offline::Yes
                                                : proxy::Offline::No);

  if (!flags.toxiproxy_port) return;
  shared.toxiproxy_api = proxy::Listener::open(net::Address::loopback(AF_INET, *flags.toxiproxy_port));
  if (host.is_loopback() && shared.access.allowed.empty()) return;
  // The own ports too: a second hop through one of them would come from loopback.
  shared.routes.guarded_ports = own_ports;
  shared.routes.guarded_ports.push_back(shared.toxiproxy_api->address.port());
}

}  // namespace mishap::runner
