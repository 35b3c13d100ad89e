#include "runner/probe.hpp"

#include "runner/run.hpp"

namespace mishap::runner {
namespace {

/// Passes only if it cannot open a file that is always there.
constexpr std::string_view kScript = "exec 2>&-; ! (: </dev/zero)";
constexpr std::string_view kScenario =
    "experiments: [{match: {syscall: openat, path: /dev/zero}, fault: {errno: EACCES}}]";

Result<std::string> probe(RunOptions options, bool with_fault, const Environment& inherited) {
  options.command = {"/bin/sh", "-c", std::string(with_fault ? kScript : ":")};
  config::RulesFile given;
  if (with_fault) given.scenarios.emplace_back(config::parse_scenario(kScenario, "probe")).enabled = true;
  try {
    const verdict::RunResult result = run(options, std::move(given), inherited);
    if (result.exit_code() == verdict::ExitCode::Passed) return result.mode;
    return fail(result.observed.problems.empty() ? "a trial fault did not fire"
                                                 : result.observed.problems.begin()->first);
  } catch (const Unavailable& error) {
    return fail(error.reason);
  } catch (const SetupError& error) {
    return fail(error.what());
  }
}

}  // namespace

Result<std::string> probe_mode(Mode mode, const Environment& inherited) {
  return probe({.mode = mode}, /*with_fault=*/mode != Mode::Proxy, inherited);
}

Result<std::string> probe_capture(const Environment& inherited) {
  return probe({.capture = Capturing::Yes}, /*with_fault=*/false, inherited);
}

}  // namespace mishap::runner
