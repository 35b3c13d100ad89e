#include "runner/run.hpp"

#include <fmt/format.h>

#include "api/server.hpp"
#include "control/state_folder.hpp"
#include "http/redact.hpp"
#include "process/child.hpp"
#include "process/client_setup.hpp"
#include "process/temporary_folder.hpp"
#include "runner/interception.hpp"

namespace mishap::runner {
namespace {

/// With syscall faults alone, the command's connections go where they always do.
bool needs_proxy(const RunOptions& options, const config::RulesFile& given) {
  const auto is_on_syscalls = [](const faults::Experiment& experiment) {
    return experiment.match.layer == faults::Layer::Syscall;
  };
  return given.scenarios.empty() || !given.rules.empty() || options.capture != Capturing::No || options.record ||
         options.replay || options.network.offline || !options.network.connect_to.empty() ||
         std::ranges::any_of(given.scenarios, [&](const auto& entry) {
           return !std::ranges::all_of(entry.scenario.experiments, is_on_syscalls);
         });
}

Environment environment_for_command(const proxy::Shared& shared, const std::filesystem::path& folder, bool proxied,
                                    Environment environment) {
  if (proxied) {
    net::Roots trusted = shared.roots;
    trusted.add_pem(shared.authority->certificate_pem());
    const net::Address& proxy = shared.listeners.front().address;
    process::point_clients_at({.host = proxy.host(), .port = proxy.port()}, trusted, folder, environment);
  }
  environment.set("MISHAP_API", shared.api->url());
  environment.set("MISHAP_TOKEN", control::new_token());
  for (size_t i = 1; i < shared.listeners.size(); ++i) {
    const proxy::Forward& forward = *shared.listeners[i].forward;
    environment.set(forward.variable.empty() ? fmt::format("MISHAP_FORWARD_{}", i) : forward.variable,
                    shared.listeners[i].url() + forward.client_prefix);
  }
  return environment;
}

void require_ports_to_shut(const config::RulesFile& given, const proxy::Shared& shared) {
  for (const config::ScenarioDefinition& entry : given.scenarios) {
    for (const faults::Experiment& experiment : entry.scenario.experiments) {
      const auto is_its_port = [&](const proxy::Listener& listener) {
        return listener.forward && listener.forward->tcp &&
               experiment.match.matches(listener.forward->endpoint(), nullptr);
      };
      if (entry.enabled && experiment.faults.front().is<faults::ShutPort>() &&
          std::ranges::none_of(shared.listeners, is_its_port))
        throw UsageError(
            fmt::format("'{}' needs a port to shut: add --forward PORT=tcp://HOST:PORT for its match, or fail the "
                        "syscall connect instead",
                        experiment.name));
    }
  }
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
  return run(options, config::load_selection(options.selection), inherited);
}

verdict::RunResult run(const RunOptions& options, config::RulesFile given, const Environment& inherited) {
  proxy::Shared shared(std::make_unique<net::Authority>(), traffic::Journal::Keeps::EventsOfTheRun, options.watcher);
  shared.seed = options.seed;
  shared.replay = options.replay;
  shared.decrypt_all = options.record || options.replay;
  if (options.record) shared.capture.emplace(*options.record);
  set_up_network(options.network, inherited, options.selection.narrowing.provider, shared);
  require_ports_to_shut(given, shared);

  process::Child child(options.isolated ? process::Child::Company::Isolated : process::Child::Company::Shared);
  const process::TemporaryFolder folder(inherited);
  Environment environment = environment_for_command(shared, folder.path(), needs_proxy(options, given), inherited);
  // AWS's SDKs ask a link-local address for credentials, and do not go through a proxy for it.
  if (options.network.offline) environment.set("AWS_EC2_METADATA_DISABLED", "true");

  control::Service service(shared, /*workers=*/1, /*rules_file=*/std::nullopt, std::move(given));
  const bool offline = shared.routes.is_offline();
  Interception interception({.mode = options.mode,
                             .capture = std::max(options.capture, offline ? Capturing::WhereItWorks : Capturing::No),
                             .offline = offline,
                             .own_folder = folder.path()},
                            service);
  // Or the resolver would try its search domains first, and every name has an answer.
  if (offline && interception.captures()) environment.set("RES_OPTIONS", "ndots:0");
  service.start();
  api::start(service, environment.get("MISHAP_TOKEN"));

  verdict::RunResult result{.command = http::redact_command(options.command),
                            .seed = options.seed,
                            .mode = interception.mode(),
                            .captured = interception.captures()};
  result.notes = interception.run([&] { result.outcome = time_command(child, options.command, environment); });
  service.stop();
  if (offline && !interception.captures())
    result.notes.push_back(
        "--offline contained only the traffic that used the proxy, since --capture is unavailable: " +
        interception.capture_obstacle());
  if ((result.captured || result.mode == "seccomp") && result.outcome.status != 0 && ::geteuid() != 0 &&
      shell_join(options.command).contains("sudo"))
    result.notes.emplace_back("sudo cannot gain privileges under seccomp; run mishap itself as root");
  result.scenarios = service.catalogue().ever_on();
  result.observed = shared.journal.observations();
  result.judgement = service.judge().judgement();
  result.strict = options.strict;
  if (uint64_t count = 0; shared.capture) {
    result.records = shared.capture->since(count);
    std::ranges::sort(result.records, {}, &traffic::Record::number);
    if (count > result.records.size())
      result.errors.push_back(fmt::format("the first {} went past the recording's limit of {} or {}, and were lost",
                                          counted(count - result.records.size(), "request"), options.record->records,
                                          format_size(options.record->bytes)));
  }
  return result;
}

}  // namespace mishap::runner
