#include "runner/serve.hpp"

#include <csignal>
#include <thread>

#include "api/server.hpp"
#include "base/file.hpp"
#include "control/state_folder.hpp"
#include "process/child.hpp"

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

std::string url_of(const proxy::Listener& listener) { return "http://" + listener.address.to_string(); }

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
  shared.capture.emplace();
  set_up_network(options.network, inherited, nullptr, shared);
  replace_file(folder.certificate_file(), shared.authority->certificate_pem(), 0644);

  const size_t workers =
      options.workers != 0 ? options.workers : std::clamp(std::thread::hardware_concurrency(), 1U, kMostDefaultWorkers);
  control::Service service(shared, workers, folder.rules_file(), std::move(given));
  api::start(service, token);
  folder.announce("http://" + shared.api->address.reachable().to_string());

  Addresses addresses{.proxy = url_of(shared.listeners.front()),
                      .api = url_of(*shared.api),
                      .certificate_file = folder.certificate_file(),
                      .token_file = folder.token_file()};
  for (const proxy::Listener& listener : std::span(shared.listeners).subspan(1))
    addresses.forwards.push_back(url_of(listener));
  on_ready(addresses);
  int signal = 0;
  ::sigwait(&stops, &signal);
}

}  // namespace mishap::runner
