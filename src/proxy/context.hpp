#pragma once

#include <map>

#include "proxy/pool.hpp"
#include "proxy/shared.hpp"
#include "rules/snapshot.hpp"

namespace mishap::proxy {

/// What one worker's connections work with. Only its thread touches it.
struct Context : Pinned {
  explicit Context(Shared& common)
      : shared(common), tls(*common.authority), dialer(common.routes, common.roots), pool(dialer) {}

  void switch_to(std::shared_ptr<const rules::Snapshot> next) {
    snapshot = std::move(next);
    switched.notify();
  }

  Shared& shared;
  std::shared_ptr<const rules::Snapshot> snapshot;
  async::Signal switched;
  /// The Recorder of each exchange that has not ended.
  async::Link in_flight;
  net::TlsServer tls;
  Dialer dialer;
  Pool pool;

  /// For clients on loopback, which alone may reach the guarded ports.
  struct Trusted {
    explicit Trusted(Shared& shared) : dialer(shared.routes, shared.roots, Dialer::Trust::GuardedPortsToo) {}
    Dialer dialer;
    Pool pool{dialer};
  };
  std::optional<Trusted> trusted;

  /// The TCP ports that this worker serves, by number.
  std::map<uint64_t, Task<>> tcp_ports;
};

}  // namespace mishap::proxy
