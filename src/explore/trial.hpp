#pragma once

#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "explore/calls.hpp"

namespace mishap::explore {

/// One way of breaking a call.
struct Fault {
  std::string_view name;
  bool (*suits)(const Call& call);
  /// The experiment's `fault`, as JSON.
  std::string (*written)(const Call& call, Duration patience);
  /// It breaks every attempt, and not only the first. A command may then fail, as long as it does so in good order.
  bool lasts = false;
};

std::span<const Fault> all_faults();

/// What one run of the command showed.
struct RunReport {
  /// Null if mishap failed, or the command never started.
  Json json;
  std::string error;
  bool bad_usage = false;
  bool cannot_capture = false;
  bool timed_out = false;
  std::vector<Call> calls;
  /// The end of what the command wrote.
  std::string output;
};

/// One or two faults, and what became of the command under them.
struct Trial {
  struct Part {
    Call call;
    const Fault* fault;
  };
  enum class Outcome : uint8_t { NotRun, Survived, GaveUp, Failed, Hung, Inconclusive };
  static constexpr auto kOutcomeNames =
      std::to_array<std::string_view>({"not run", "survived", "gave up", "failed", "hung", "inconclusive"});

  std::vector<Part> parts;
  /// Failing is the right thing to do.
  bool may_give_up = false;

  Outcome outcome = Outcome::NotRun;
  std::string why;
  Json findings = Json::array();
  RunReport run;
  /// It looked bad once, and has been run again or is to be.
  bool repeated = false;
  /// The command that reproduces it.
  std::optional<std::string> repeat;

  std::string name() const;
  bool is_broken() const { return outcome == Outcome::Failed || outcome == Outcome::Hung; }
  bool is_clean() const { return outcome == Outcome::Survived && findings.empty(); }

  /// The scenario that it runs. With what it has found as expectations, so that a run of that fails too.
  Json scenario(Duration patience) const;
  /// Takes a run's report. True if it needs a second run, to tell a weakness from a flaky command.
  bool take(RunReport report);
  Json to_json() const;
};

}  // namespace mishap::explore
