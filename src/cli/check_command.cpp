#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/scenario_file.hpp"
#include "http/redact.hpp"
#include "runner/probe.hpp"

namespace mishap::cli {
namespace {

ExitCode check_host(const std::optional<std::string>& only, bool json) {
  utsname system{};
  ::uname(&system);
  const std::string platform =
      to_lower(fmt::format("{}/{}", std::string_view(system.sysname), std::string_view(system.machine)));
  const Environment environment = Environment::inherited();
  std::vector<std::pair<std::string_view, Result<std::string>>> probes;
  for (const runner::Mode mode : {runner::Mode::Proxy, runner::Mode::Seccomp, runner::Mode::Ebpf}) {
    if (!only || choose_mode(*only) == mode)
      probes.emplace_back(runner::kModeNames.at(static_cast<size_t>(mode)), runner::probe_mode(mode, environment));
  }
  if (only && probes.empty()) throw UsageError("--mode: name proxy, seccomp or ebpf");
  if (!only) probes.emplace_back("capture", runner::probe_capture(environment));

  Json modes = Json::array();
  std::string text = fmt::format("{:<14}{}\n", "platform:", platform);
  for (const auto& [name, outcome] : probes) {
    modes.push_back({{"mode", name}, {"ok", outcome.has_value()}, {"reason", outcome ? "" : outcome.error()}});
    const std::string state = outcome ? "ok" + outcome->substr(std::min(outcome->find(' '), outcome->size()))
                                      : "unavailable: " + printable(outcome.error());
    text += fmt::format("{:<14}{}\n", name == "capture" ? "--capture:" : fmt::format("{} mode:", name), state);
  }
  print(json ? dump_json({{"platform", platform}, {"modes", modes}}, 2) + "\n" : text);
  return probes.front().second ? ExitCode::Passed : ExitCode::CouldNotRun;
}

}  // namespace

ExitCode check_command(const std::vector<std::string>& files, const std::optional<std::string>& mode, bool json) {
  if (files.empty()) return check_host(mode, json);
  ExitCode code = ExitCode::Passed;
  Json results = Json::array();
  for (const std::string& file : files) {
    try {
      const faults::Scenario scenario = config::load_scenario(file).scenario;
      results.push_back(
          {{"file", file}, {"ok", true}, {"scenario", scenario.name}, {"experiments", scenario.experiments.size()}});
      if (!json)
        print(printable(fmt::format("{}: ok: {}, {}", file, scenario.name,
                                    counted(scenario.experiments.size(), "experiment"))) +
              "\n");
    } catch (const UsageError& error) {
      results.push_back({{"file", file}, {"ok", false}, {"error", http::redact(error.what())}});
      if (!json) print_error(error.what());
      code = ExitCode::BadUsage;
    }
  }
  if (json) print(dump_json({{"files", results}}, 2) + "\n");
  return code;
}

}  // namespace mishap::cli
