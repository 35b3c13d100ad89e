#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "faults/endpoint.hpp"
#include "faults/url_pattern.hpp"
#include "net/address.hpp"
#include "net/address_book.hpp"
#include "net/authority.hpp"
#include "net/roots.hpp"
#include "proxy/access.hpp"
#include "proxy/routes.hpp"
#include "traffic/capture.hpp"
#include "traffic/journal.hpp"
#include "traffic/recording.hpp"

namespace mishap::proxy {

/// A reverse-proxy port: `[HOST:]PORT=URL`.
struct Forward {
  net::Address listen;
  http::Origin origin;
  /// Bytes are relayed as they are, and there are no requests.
  bool tcp = false;
  /// What each request's Host becomes.
  std::string host_field;
  /// Goes in front of each request's path.
  std::string path_prefix;

  // The rest is for a port behind a provider's base-URL variable.
  std::string variable;
  /// What the variable's value ends in, and so what each path starts with. `path_prefix` replaces it.
  std::string client_prefix;
  /// The vendor, by which experiments know the traffic wherever it goes.
  std::shared_ptr<const http::Origin> known_as;
  /// Takes the requests that have an `api-version` parameter instead.
  std::shared_ptr<const Forward> for_api_version;

  /// Connections to the port are known by both of its ends.
  faults::Endpoint endpoint() const;

  static Result<Forward> parse(std::string_view text);
  static Result<Forward> to(std::string_view url, const net::Address& listen);
};

struct Listener {
  Descriptor socket;
  net::Address address;
  /// Nothing for the proxy's own port.
  std::optional<Forward> forward;
  /// It takes the connections that --capture has sent here in place of their destinations.
  bool takes_detours = false;

  std::string url() const { return (forward && forward->tcp ? "tcp://" : "http://") + address.to_string(); }

  /// Throws SetupError.
  static Listener open(const net::Address& address, std::optional<Forward> forward = std::nullopt);
};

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
