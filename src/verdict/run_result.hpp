#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "traffic/capture.hpp"
#include "traffic/journal.hpp"
#include "verdict/judge.hpp"

namespace mishap::verdict {

enum class ExitCode : uint8_t { Passed = 0, CommandFailed = 1, CouldNotRun = 2, NoFaultFired = 3, BadUsage = 4 };

struct CommandOutcome {
  /// -1 if a signal ended it, or it never started.
  int status = -1;
  int signal = 0;
  /// Why it could not be started.
  std::optional<std::string> start_error;
  Duration duration{};
};

/// All that there is to say about one run, after the proxy has stopped. Command lines are redacted.
struct RunResult {
  std::vector<std::string> command;
  uint64_t seed = 0;
  CommandOutcome outcome;
  std::vector<std::shared_ptr<const faults::LiveScenario>> scenarios;
  traffic::Observations observed;
  Judgement judgement;
  /// A finding fails the run.
  bool strict = false;
  /// If they were asked for, in the order of their numbers.
  traffic::Records records;
  /// What mishap failed to do after the command had run.
  std::vector<std::string> errors;
  /// "proxy", or what intercepted system calls.
  std::string mode = "proxy";
  /// Whether clients that ignore the proxy settings were caught too.
  bool captured = false;
  /// What else the user should know.
  std::vector<std::string> notes;

  std::vector<const faults::LiveExperiment*> experiments() const;
  uint64_t matched() const;
  uint64_t fired() const;
  /// An experiment with an `expect` that never fired, or null.
  const faults::LiveExperiment* untested() const;
  ExitCode exit_code() const;

  /// Why no fault fired.
  enum class Silence : uint8_t { NothingArrived, NoCallMatched, NothingMatched, NeverTriggered };
  Silence silence() const;
  /// The requests that were seen, those most like what the experiments ask for first.
  std::vector<const traffic::RequestLine*> nearest_requests(size_t most) const;
};

}  // namespace mishap::verdict
