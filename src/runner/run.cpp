#include "runner/run.hpp"

#include <fmt/format.h>

#include "process/child.hpp"
#include "process/client_setup.hpp"
#include "process/temporary_folder.hpp"
#include "proxy/worker.hpp"
#include "traffic/redact.hpp"

namespace mishap::runner {
namespace {

Environment environment_for_command(const proxy::Shared& shared, const std::filesystem::path& folder,
                                    Environment environment) {
  net::Roots trusted = shared.roots;
  trusted.add_pem(shared.authority.certificate_pem());
  process::point_clients_at(shared.listeners.front().address, trusted, folder, environment);
  for (size_t i = 1; i < shared.listeners.size(); ++i) {
    const proxy::Forward& forward = *shared.listeners[i].forward;
    environment.set(forward.variable.empty() ? fmt::format("MISHAP_FORWARD_{}", i) : forward.variable,
                    "http://" + shared.listeners[i].address.to_string() + forward.client_prefix);
  }
  return environment;
}

verdict::CommandOutcome time_command(process::Child& child, std::span<const std::string> command,
                                     const Environment& environment) {
  const auto start = Clock::now();
  const Result<process::Exit> exit = child.run(command, environment);
  if (!exit) return {.start_error = exit.error()};
  return {.status = exit->status, .signal = exit->signal, .duration = Clock::now() - start};
}

}  // namespace

verdict::RunResult run(const RunOptions& options, const Environment& inherited) {
  std::vector<faults::Scenario> scenarios = config::load_selection(options.selection);
  proxy::Shared shared(options.watcher);
  set_up_network(options.network, net::Address::loopback(AF_INET, 0), inherited, options.selection.provider, shared);
  shared.seed = options.seed;

  process::Child child;
  const process::TemporaryFolder folder(inherited);
  Environment environment = environment_for_command(shared, folder.path(), inherited);
  // AWS's SDKs ask a link-local address for credentials, and do not go through a proxy for it.
  if (options.network.offline) environment.set("AWS_EC2_METADATA_DISABLED", "true");

  verdict::RunResult result{.command = traffic::redact_command(options.command), .seed = options.seed};
  std::vector<std::shared_ptr<faults::LiveScenario>> live;
  live.reserve(scenarios.size());
  for (faults::Scenario& scenario : scenarios)
    live.push_back(std::make_shared<faults::LiveScenario>(std::move(scenario), options.seed, Clock::now()));
  result.scenarios.assign(live.begin(), live.end());
  {
    const proxy::Worker worker(shared, std::make_shared<const faults::Lineup>(std::move(live)));
    result.outcome = time_command(child, options.command, environment);
  }
  result.observed = shared.journal.observations();
  return result;
}

}  // namespace mishap::runner
