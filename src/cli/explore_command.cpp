#include <sys/ioctl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "cli/commands.hpp"
#include "explore/explore.hpp"
#include "explore/outcome.hpp"
#include "report/formats.hpp"

namespace mishap::cli {
namespace {

/// A bar on a terminal; elsewhere a line now and then, so that a CI job shows life.
class ProgressBar : Pinned {
 public:
  ~ProgressBar() {
    if (terminal_) write_all(STDERR_FILENO, "\r\x1b[K");
  }

  void show(const explore::Progress& progress) {
    constexpr size_t kWidth = 20;
    const size_t filled = kWidth * progress.done / std::max<size_t>(progress.planned, 1);
    const std::string line =
        fmt::format("[{:#<{}}{: <{}}] {}/{}, {} found: {}", "", filled, "", kWidth - filled, progress.done,
                    progress.planned, progress.weaknesses, printable(progress.current));
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (terminal_) {
      write_all(STDERR_FILENO, "\r\x1b[K" + shorten(line, size.ws_col > 10 ? size.ws_col - 4 : 76));
    } else if (Clock::now() >= next_line_) {
      write_all(STDERR_FILENO, line + "\n");
      next_line_ = Clock::now() + 5s;
    }
  }

 private:
  bool terminal_ = ::isatty(STDERR_FILENO) == 1;
  Clock::time_point next_line_ = Clock::now() + 5s;
};

void read_budget(const std::string& text, explore::Options& options) {
  options.most_runs = parse_number<uint64_t>(text);
  const auto time = parse_duration(text);
  if (time) options.most_time = *time;
  if (!options.most_runs && !time)
    throw UsageError(fmt::format("--budget: '{}' is neither a number of runs nor a time, such as 200 or 10m", text));
}

void read_shard(std::string_view text, explore::Options& options) {
  options.shard = parse_number<size_t>(take_until(text, '/')).value_or(0);
  options.shards = parse_number<size_t>(text).value_or(0);
  if (options.shard < 1 || options.shard > options.shards) throw UsageError("--shard is I/N, with I from 1 to N");
}

std::vector<std::string> flags_for_run(const RunFlags& flags) {
  const runner::NetworkFlags& network = flags.options.network;
  std::vector<std::string> words;
  const std::vector<std::string> replay(flags.replay ? 1 : 0, flags.replay.value_or(""));
  for (const auto& [flag, values] : {std::pair{"--forward", &network.forward},
                                     {"--connect-to", &network.connect_to},
                                     {"--upstream-ca", &network.upstream_ca},
                                     {"--no-decrypt", &network.no_decrypt},
                                     {"--replay", &replay}}) {
    for (const std::string& value : *values) words.insert(words.end(), {flag, value});
  }
  if (network.offline) words.emplace_back("--offline");
  if (network.base_url) words.emplace_back("--base-url");
  return words;
}

Json run_exploration(RunFlags& run, const ExploreFlags& flags) {
  prepare(run);
  explore::Options options{.run = run.options,
                           .url = run.options.selection.narrowing.url,
                           .depth = flags.depth,
                           .jobs = flags.jobs,
                           .live = flags.live,
                           .run_flags = flags_for_run(run),
                           .record = run.record};
  for (const std::string_view name : flags.faults ? split(*flags.faults, ',') : std::vector<std::string_view>())
    options.faults.push_back(to_lower(name));
  if (flags.budget) read_budget(*flags.budget, options);
  if (flags.shard) read_shard(*flags.shard, options);
  if (flags.patience) options.patience = from_flag("--patience", parse_duration(*flags.patience));
  if (flags.out) options.out = *flags.out;
  ProgressBar bar;
  options.on_progress = [&](const explore::Progress& progress) { bar.show(progress); };
  return explore::explore(options, Environment::inherited());
}

}  // namespace

ExitCode explore_command(RunFlags run, const ExploreFlags& flags, bool json) {
  if (!flags.merge.empty() && !run.options.command.empty())
    throw UsageError("--merge reads reports, and runs no command");
  for (const std::string& path : run.reports) report::check_report_path(path);
  const Json report =
      flags.merge.empty() ? run_exploration(run, flags) : explore::merge_shards(flags.merge, run.options.strict);
  const report::Sheet sheet(report);
  print(json ? dump_json(report, 2) + "\n"
             : report::to_terminal(sheet, report::Style(STDOUT_FILENO, Environment::inherited())));
  for (const std::string& path : run.reports) report::write_report(path, report);
  return sheet.code;
}

}  // namespace mishap::cli
