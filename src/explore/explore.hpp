#pragma once

#include "base/json.hpp"
#include "runner/run.hpp"

namespace mishap::explore {

struct Progress {
  size_t done = 0;
  size_t planned = 0;
  size_t weaknesses = 0;
  /// What is being run.
  std::string current;
};

struct Options {
  runner::RunOptions run;
  std::optional<std::string> url;
  /// Empty for all.
  std::vector<std::string> faults;
  int depth = 1;
  size_t jobs = 1;
  bool live = false;
  std::optional<uint64_t> most_runs;
  std::optional<Duration> most_time;
  /// After this a run has hung. By default it follows from the unfaulted run's time.
  std::optional<Duration> patience;
  /// From 1.
  size_t shard = 1;
  size_t shards = 1;
  /// Where the scenarios that reproduce weaknesses go.
  std::filesystem::path out = "mishap-failures";
  /// For the commands that reproduce them: the flags that `mishap run` needs too.
  std::vector<std::string> run_flags;
  /// Gets the unfaulted run's traffic.
  std::optional<std::filesystem::path> record;
  std::function<void(const Progress&)> on_progress;
};

/// Breaks each call that the command makes, in turn, and gives the JSON report. After SIGINT or SIGTERM that has the
/// results so far. The process must have only one thread. Throws a UsageError or a SetupError.
Json explore(const Options& options, const Environment& inherited);

}  // namespace mishap::explore
