#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <random>

#include "base/file.hpp"
#include "cli/commands.hpp"
#include "http/redact.hpp"
#include "report/formats.hpp"
#include "report/json_report.hpp"
#include "report/summary.hpp"
#include "report/verbose.hpp"
#include "traffic/record_json.hpp"

namespace mishap::cli {
namespace {

std::string repeat_command(const RunFlags& flags) {
  std::vector<std::string> words = http::redact_command(flags.typed);
  if (!flags.seed) words.insert(words.begin() + 1, {"--seed", std::to_string(flags.options.seed)});
  return "mishap " + shell_join(words);
}

}  // namespace

uint64_t choose_seed(const std::optional<std::string>& given) {
  if (!given) return std::random_device()();  // 32 bits: short to type, and exact in any JSON reader.
  const auto seed = parse_number<uint64_t>(*given);
  if (!seed) throw UsageError(fmt::format("--seed: '{}' is not a whole number, 0 or more", *given));
  return *seed;
}

runner::Mode choose_mode(std::string_view name) {
  const auto* found = std::ranges::find(runner::kModeNames, to_lower(name));
  if (found == runner::kModeNames.end()) throw UsageError("--mode: " + unknown_name("mode", name, runner::kModeNames));
  return static_cast<runner::Mode>(found - runner::kModeNames.begin());
}

void prepare(RunFlags& flags) {
  runner::RunOptions& options = flags.options;
  if (options.command.empty()) throw UsageError("there is no command to run; put it after --");
  options.seed = choose_seed(flags.seed);
  if (flags.replay) options.replay = traffic::Recording::load(*flags.replay);
  if (!flags.record) return;
  std::error_code ignored;
  if (flags.replay && std::filesystem::equivalent(*flags.record, *flags.replay, ignored))
    throw UsageError("--record would overwrite the file that --replay reads; name another");
  check_writable(*flags.record);
  options.record = traffic::Capture::kWhole;
}

ExitCode run_command(RunFlags flags) {
  runner::RunOptions& options = flags.options;
  if (options.selection.sources.empty() && !options.selection.tools && options.network.forward.empty() &&
      !options.network.offline && !flags.record && !flags.replay) {
    throw UsageError("name the faults with --scenario NAME or --config FILE; 'mishap templates' lists the built-ins");
  }
  prepare(flags);
  if (flags.provider)
    options.selection.narrowing.provider = from_flag("--provider", llm::find_provider(*flags.provider));
  options.mode = choose_mode(flags.mode.value_or("auto"));
  for (const std::string& path : flags.reports) report::check_report_path(path);
  report::VerboseLog log;
  if (flags.verbose) options.watcher = &log;

  const Environment environment = Environment::inherited();
  verdict::RunResult result = runner::run(options, environment);
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const SetupError& error) {
      result.errors.emplace_back(error.what());
    }
  };
  if (flags.record && !result.outcome.start_error) attempt([&] { traffic::write_har(*flags.record, result.records); });
  for (const std::string& path : flags.reports)
    attempt([&] { report::write_report(path, report::json_report(result)); });
  write_all(STDERR_FILENO, report::summarize(result, repeat_command(flags), report::Style(STDERR_FILENO, environment)));
  return result.exit_code();
}

}  // namespace mishap::cli
