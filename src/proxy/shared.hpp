#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "faults/url_pattern.hpp"
#include "net/address_book.hpp"
#include "net/authority.hpp"
#include "net/roots.hpp"
#include "proxy/access.hpp"
#include "proxy/listener.hpp"
#include "proxy/routes.hpp"
#include "traffic/capture.hpp"
#include "traffic/journal.hpp"
#include "traffic/recording.hpp"

namespace mishap::proxy {

/// What every worker of one proxy shares.
struct Shared {
  Shared(std::unique_ptr<net::Authority> ca, traffic::Journal::Keeps keeps, traffic::Watcher* watcher = nullptr)
      : authority(std::move(ca)), journal(keeps, watcher) {}

  /// The forwarded port that this is the address of, if any. A client may ask the proxy for one.
  const Forward* forward_at(const http::Origin& origin) const;

  uint64_t seed = 0;
  /// The proxy's own port, and then the forwarded ones.
  std::vector<Listener> listeners;
  std::optional<Listener> api;
  std::optional<Listener> toxiproxy_api;
  /// With --capture: for IPv4, and for IPv6 if the machine has it.
  std::vector<Listener> detour_listeners;
  net::AddressBook addresses;
  Access access;
  Routes routes;
  /// What origins are verified against.
  net::Roots roots;
  /// Hosts to tunnel even if something could match them.
  std::vector<faults::UrlPattern> no_decrypt;
  /// Otherwise only hosts that something could match are.
  bool decrypt_all = false;
  std::unique_ptr<net::Authority> authority;
  /// For bodies that are held or kept. There is one for the process, since a run's result may outlive its proxy.
  static inline Budget budget{256 * kMiB};
  traffic::Journal journal;
  std::optional<traffic::Capture> capture;
  /// Never null once there are clients.
  traffic::Referee* referee = nullptr;
  std::shared_ptr<traffic::Recording> replay;
};

}  // namespace mishap::proxy
