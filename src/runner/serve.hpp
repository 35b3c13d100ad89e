#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/selection.hpp"
#include "runner/network_flags.hpp"

namespace mishap::runner {

struct ServeOptions {
  config::Selection selection;
  NetworkFlags network{.port = 8899, .api_port = 8475};
  uint64_t seed = 0;
  /// 0 picks by the number of cores.
  size_t workers = 0;
};

/// Where a server can be found.
struct Addresses {
  std::string proxy;
  std::string api;
  std::vector<std::string> forwards;
  std::string certificate_file;
  std::string token_file;
};

/// Serves until SIGINT, SIGTERM or SIGHUP. Before `on_ready` it may throw a UsageError or a SetupError.
void serve(const ServeOptions& options, const Environment& inherited,
           const std::function<void(const Addresses&)>& on_ready);

}  // namespace mishap::runner
