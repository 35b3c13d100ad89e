#include "runner/network_flags.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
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

Result<proxy::Forward> parse_local_forward(std::string_view text) {
  auto forward = proxy::Forward::parse(text);
  if (forward && !forward->listen.is_loopback())
    return fail(fmt::format("{} is not a loopback address", forward->listen.host()));
  return forward;
}

}  // namespace

void set_up_network(const NetworkFlags& flags, const net::Address& proxy_address, const Environment& inherited,
                    const llm::Provider* provider, proxy::Shared& shared) {
  auto forwards = parse_each("--forward", flags.forward, parse_local_forward);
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

  shared.listeners.push_back(proxy::Listener::open(proxy_address));
  for (const proxy::Forward& forward : forwards)
    shared.listeners.push_back(proxy::Listener::open(forward.listen, forward));
  std::vector<uint16_t> own_ports;
  own_ports.reserve(shared.listeners.size());
  for (const proxy::Listener& listener : shared.listeners) own_ports.push_back(listener.address.port());
  shared.routes = proxy::Routes(std::move(connect_to), inherited, own_ports, flags.offline);
}

}  // namespace mishap::runner
