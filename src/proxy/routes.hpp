#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "http/url.hpp"

namespace mishap::proxy {

/// curl's --connect-to. An empty host or a zero port matches any, or changes nothing.
struct ConnectTo {
  std::string host;
  uint16_t port = 0;
  std::string to_host;
  uint16_t to_port = 0;

  static Result<ConnectTo> parse(std::string_view text);
};

/// A proxy that mishap itself has to go through.
struct ParentProxy {
  http::Origin address;
  /// The value of Proxy-Authorization, or empty.
  std::string credentials;
};

/// Where to dial in order to reach an origin.
struct Route {
  /// The origin, after --connect-to.
  http::Origin target;
  std::optional<ParentProxy> parent;
};

enum class Offline : uint8_t {
  No,
  /// Only loopback is dialled.
  Yes,
  /// And only for a client that asks for loopback: --connect-to does not open a way.
  EvenIfRedirected,
};

class Routes {
 public:
  Routes() = default;
  /// Follows the proxy settings in `environment`, unless they name one of `own_ports` on this machine.
  Routes(std::vector<ConnectTo> connect_to, const Environment& environment, const std::vector<uint16_t>& own_ports,
         Offline offline = Offline::No);
  bool is_offline() const { return offline_ != Offline::No; }

  /// Offline, everything is but loopback.
  bool is_off_limits(const http::Origin& origin) const;

  /// Fails if the origin is off limits, or the proxy setting that applies is one that mishap cannot follow.
  Result<Route> to(const http::Origin& origin) const;
  /// The same for what is not HTTP, and so has no parent proxy.
  Result<Route> directly_to(const http::Origin& origin) const;

  /// Whether --connect-to sends it elsewhere.
  bool redirects(const http::Origin& origin) const { return target_of(origin) != origin; }

  /// Loopback ports that must not be reached on behalf of another machine.
  std::vector<uint16_t> guarded_ports;

 private:
  http::Origin target_of(const http::Origin& origin) const;
  bool is_exempt(const http::Origin& target) const;

  std::vector<ConnectTo> connect_to_;
  std::optional<Result<ParentProxy>> for_http_;
  std::optional<Result<ParentProxy>> for_https_;
  std::string no_proxy_;
  Offline offline_ = Offline::No;
};

}  // namespace mishap::proxy
