#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/selection.hpp"
#include "runner/network_flags.hpp"
#include "traffic/journal.hpp"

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
  /// With the token in it.
  std::string page;
  std::optional<std::string> toxiproxy;
  std::vector<std::string> forwards;
  std::string certificate_file;
  std::string token_file;
};

/// Serves until SIGINT, SIGTERM or SIGHUP. Before `on_ready` it may throw a UsageError or a SetupError.
void serve(const ServeOptions& options, const Environment& inherited,
           const std::function<void(const Addresses&)>& on_ready);

/// toxiproxy-server's flags.
struct ToxiproxyOptions {
  std::string host = "localhost";
  std::string port = "8474";
  std::string config;
  uint64_t seed = 0;
  bool proxy_metrics = false;
  bool runtime_metrics = false;
  traffic::Watcher* watcher = nullptr;
};

/// The same with nothing but Toxiproxy's API and proxies. It keeps no state. `on_ready` is given the API's address.
void serve_toxiproxy(const ToxiproxyOptions& options, const std::function<void(const std::string&)>& on_ready);

}  // namespace mishap::runner
