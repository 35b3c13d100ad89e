#pragma once

#include "toxiproxy/proxies.hpp"

namespace mishap::toxiproxy {

struct Options {
  Reach reach = Reach::Loopback;
  bool proxy_metrics = true;
  bool runtime_metrics = false;
  /// Proxies to begin with, as for /populate.
  std::optional<std::string> config;
};

/// Serves Toxiproxy's API on the port that the service's settings have for it. Throws a Refusal if the config fails.
void start(control::Service& service, const Options& options);

}  // namespace mishap::toxiproxy
