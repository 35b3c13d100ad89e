#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/scenario_file.hpp"
#include "net/authority.hpp"
#include "net/socket.hpp"
#include "process/temporary_folder.hpp"
#include "traffic/redact.hpp"

namespace mishap::cli {
namespace {

/// Does what a run does before it starts its command.
Result<void> probe_proxy() {
  try {
    const net::Authority authority;
    const process::TemporaryFolder folder(Environment::inherited());
  } catch (const SetupError& error) {
    return fail(error.what());
  }
  const auto listener = net::listen_on(net::Address::loopback(AF_INET, 0));
  if (!listener) return fail("cannot listen on loopback: " + errno_text(listener.error()));
  return {};
}

ExitCode check_host(bool json) {
  utsname system{};
  ::uname(&system);
  const std::string platform =
      to_lower(fmt::format("{}/{}", std::string_view(system.sysname), std::string_view(system.machine)));
  const Result<void> proxy = probe_proxy();
  if (json) {
    const Json mode{{"mode", "proxy"}, {"ok", proxy.has_value()}, {"reason", proxy ? "" : proxy.error()}};
    print(dump_json({{"platform", platform}, {"modes", Json::array({mode})}}, 2) + "\n");
  } else {
    print(fmt::format("platform:    {}\nproxy mode:  {}\n", platform,
                      proxy ? "ok" : "unavailable: " + printable(proxy.error())));
  }
  return proxy ? ExitCode::Passed : ExitCode::CouldNotRun;
}

}  // namespace

ExitCode check_command(const std::vector<std::string>& files, bool json) {
  if (files.empty()) return check_host(json);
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
      results.push_back({{"file", file}, {"ok", false}, {"error", traffic::redact(error.what())}});
      if (!json) print_error(error.what());
      code = ExitCode::BadUsage;
    }
  }
  if (json) print(dump_json({{"files", results}}, 2) + "\n");
  return code;
}

}  // namespace mishap::cli
