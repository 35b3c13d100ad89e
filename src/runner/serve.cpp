#include "runner/serve.hpp"

#include <csignal>
#include <thread>

#include "api/server.hpp"
#include "base/file.hpp"
#include "control/state_folder.hpp"
#include "process/child.hpp"
#include "toxiproxy/server.hpp"

namespace mishap::runner {
namespace {

constexpr unsigned kMostDefaultWorkers = 4;

/// Threads made later inherit the mask, so these signals wait for sigwait().
sigset_t hold_stop_signals() {
  sigset_t stops;
  sigemptyset(&stops);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&stops, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  return stops;
}

size_t default_workers() { return std::clamp(std::thread::hardware_concurrency(), 1U, kMostDefaultWorkers); }

void wait_for(const sigset_t& stops) {
  int signal = 0;
  ::sigwait(&stops, &signal);
}

}  // namespace

void serve(const ServeOptions& options, const Environment& inherited,
           const std::function<void(const Addresses&)>& on_ready) {
  config::RulesFile given = config::load_selection(options.selection);
  const sigset_t stops = hold_stop_signals();
  process::raise_descriptor_limit();
  control::StateFolder folder(inherited);
  folder.lock();
  const std::string token(trim(control::StateFolder::secret(folder.token_file(), control::new_token)));
  if (token.empty())
    throw SetupError(folder.token_file().string() + " is empty; delete it, and a new token will be made");
  auto authority =
      net::Authority::from_pem(control::StateFolder::secret(folder.authority_file(), net::Authority::new_lasting_pem));
  if (!authority)
    throw SetupError(folder.authority_file().string() +
                     " is damaged or has expired; delete it, and a new certificate authority will be made");

  proxy::Shared shared(std::move(authority), traffic::Journal::Keeps::LogOfEachScenario);
  shared.seed = options.seed;
  shared.decrypt_all = true;
  shared.capture.emplace(traffic::Capture::Limits());
  set_up_network(options.network, inherited, nullptr, shared);
  replace_file(folder.certificate_file(), shared.authority->certificate_pem(), 0644);

  control::Service service(shared, options.workers != 0 ? options.workers : default_workers(), folder.rules_file(),
                           std::move(given));
  service.start();
  api::start(service, token);
  if (shared.toxiproxy_api)
    toxiproxy::start(
        service, {.reach = shared.access.allowed.empty() ? toxiproxy::Reach::Loopback : toxiproxy::Reach::Anywhere});
  folder.announce("http://" + shared.api->address.reachable().to_string());

  Addresses addresses{.proxy = shared.listeners.front().url(),
                      .api = shared.api->url(),
                      .page = fmt::format("http://{}/#token={}", shared.api->address.reachable().to_string(),
                                          http::percent_encode(token)),
                      .toxiproxy = shared.toxiproxy_api.transform(&proxy::Listener::url),
                      .certificate_file = folder.certificate_file(),
                      .token_file = folder.token_file()};
  for (const proxy::Listener& listener : std::span(shared.listeners).subspan(1))
    addresses.forwards.push_back(listener.url());
  on_ready(addresses);
  wait_for(stops);
}

void serve_toxiproxy(const ToxiproxyOptions& options, const std::function<void(const std::string&)>& on_ready) {
  toxiproxy::Options api{.reach = toxiproxy::Reach::Anywhere,
                         .proxy_metrics = options.proxy_metrics,
                         .runtime_metrics = options.runtime_metrics};
  if (!options.config.empty()) api.config = from_flag("-config", read_file(options.config));
  const sigset_t stops = hold_stop_signals();
  process::raise_descriptor_limit();

  proxy::Shared shared(std::make_unique<net::Authority>(), traffic::Journal::Keeps::LogOfEachScenario, options.watcher);
  shared.seed = options.seed;
  shared.toxiproxy_api =
      toxiproxy::listen_at(toxiproxy::resolve_listen(http::bracketed(options.host) + ":" + options.port, api.reach));
  control::Service service(shared, default_workers(), /*rules_file=*/std::nullopt, {});
  try {
    toxiproxy::start(service, api);
  } catch (const toxiproxy::Refusal& refusal) {
    throw UsageError(options.config + ": " + refusal.what());
  }
  on_ready(shared.toxiproxy_api->address.to_string());
  wait_for(stops);
}

}  // namespace mishap::runner
