#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/selection.hpp"
#include "runner/mode.hpp"
#include "runner/network_flags.hpp"
#include "traffic/recording.hpp"
#include "verdict/run_result.hpp"

namespace mishap::runner {

struct RunOptions {
  config::Selection selection;
  NetworkFlags network;
  Mode mode = Mode::Auto;
  Capturing capture = Capturing::No;
  bool strict = false;
  /// See process::Child.
  bool isolated = false;
  /// If given, the result has the records.
  std::optional<traffic::Capture::Limits> record;
  std::shared_ptr<traffic::Recording> replay;
  uint64_t seed = 0;
  std::vector<std::string> command;
  traffic::Watcher* watcher = nullptr;
};

/// Runs one command under faults, and leaves nothing behind. Before the command starts it may throw a UsageError or a
/// SetupError.
verdict::RunResult run(const RunOptions& options, const Environment& inherited);
/// The same with the scenarios and rules at hand, in place of the options' selection.
verdict::RunResult run(const RunOptions& options, config::RulesFile given, const Environment& inherited);

}  // namespace mishap::runner
