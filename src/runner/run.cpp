#include "runner/run.hpp"

#include <fmt/format.h>

#include "api/server.hpp"
#include "control/state_folder.hpp"
#include "process/child.hpp"
#include "process/client_setup.hpp"
#include "process/temporary_folder.hpp"
#include "traffic/redact.hpp"

namespace mishap::runner {
namespace {

Environment environment_for_command(const proxy::Shared& shared, const std::filesystem::path& folder,
                                    Environment environment) {
  net::Roots trusted = shared.roots;
  trusted.add_pem(shared.authority->certificate_pem());
  const net::Address& proxy = shared.listeners.front().address;
  process::point_clients_at({.host = proxy.host(), .port = proxy.port()}, trusted, folder, environment);
  environment.set("MISHAP_API", shared.api->url());
  environment.set("MISHAP_TOKEN", control::new_token());
  for (size_t i = 1; i < shared.listeners.size(); ++i) {
    const proxy::Forward& forward = *shared.listeners[i].forward;
    environment.set(forward.variable.empty() ? fmt::format("MISHAP_FORWARD_{}", i) : forward.variable,
                    shared.listeners[i].url() + forward.client_prefix);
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
  config::RulesFile given = config::load_selection(options.selection);
  proxy::Shared shared(std::make_unique<net::Authority>(), traffic::Journal::Keeps::EventsOfTheRun, options.watcher);
  shared.seed = options.seed;
  set_up_network(options.network, inherited, options.selection.narrowing.provider, shared);

  process::Child child;
  const process::TemporaryFolder folder(inherited);
  Environment environment = environment_for_command(shared, folder.path(), inherited);
  // AWS's SDKs ask a link-local address for credentials, and do not go through a proxy for it.
  if (options.network.offline) environment.set("AWS_EC2_METADATA_DISABLED", "true");

  control::Service service(shared, /*workers=*/1, /*rules_file=*/std::nullopt, std::move(given));
  service.start();
  api::start(service, environment.get("MISHAP_TOKEN"));
  const verdict::CommandOutcome outcome = time_command(child, options.command, environment);
  service.stop();
  return {.command = traffic::redact_command(options.command),
          .seed = options.seed,
          .outcome = outcome,
          .scenarios = service.catalogue().ever_on(),
          .observed = shared.journal.observations()};
}

}  // namespace mishap::runner
