#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "faults/lineup.hpp"
#include "net/address.hpp"
#include "net/authority.hpp"
#include "net/roots.hpp"
#include "proxy/routes.hpp"
#include "traffic/journal.hpp"

namespace mishap::proxy {

/// A reverse-proxy port: `[HOST:]PORT=URL`.
struct Forward {
  net::Address listen;
  http::Origin origin;
  /// What each request's Host becomes.
  std::string host_field;
  /// Goes in front of each request's path.
  std::string path_prefix;

  static Result<Forward> parse(std::string_view text);
};

struct Listener {
  Descriptor socket;
  net::Address address;
  /// Nothing for the proxy's own port.
  std::optional<Forward> forward;

  /// Throws SetupError.
  static Listener open(const net::Address& address, std::optional<Forward> forward = std::nullopt);
};

/// What every worker of one proxy shares.
struct Shared {
  explicit Shared(traffic::Watcher* watcher) : journal(watcher) {}

  std::vector<Listener> listeners;
  Routes routes;
  /// What origins are verified against.
  net::Roots roots;
  /// Hosts to tunnel even if something could match them.
  std::vector<faults::UrlPattern> no_decrypt;
  net::Authority authority;
  /// For bodies that are held or kept. There is one for the process, since a run's result may outlive its proxy.
  static inline Budget budget{256 * kMiB};
  traffic::Journal journal;
};

}  // namespace mishap::proxy
