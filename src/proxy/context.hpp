#pragma once

#include "proxy/pool.hpp"
#include "proxy/settings.hpp"

namespace mishap::proxy {

/// What one worker's connections work with. Only its thread touches it.
struct Context : Pinned {
  Context(Shared& common, std::shared_ptr<const faults::Lineup> scenarios)
      : shared(common),
        lineup(std::move(scenarios)),
        tls(common.authority),
        dialer(common.routes, common.roots),
        pool(dialer) {}

  Shared& shared;
  std::shared_ptr<const faults::Lineup> lineup;
  net::TlsServer tls;
  Dialer dialer;
  Pool pool;
};

}  // namespace mishap::proxy
