#pragma once

#include <string>
#include <vector>

#include "faults/fault.hpp"
#include "faults/match.hpp"
#include "faults/trigger.hpp"

namespace mishap::faults {

/// How the client has to behave in each call that an experiment breaks.
struct Expectation {
  std::optional<bool> recovers;
  std::optional<uint64_t> max_attempts;
  std::optional<Duration> min_backoff;
  std::optional<Duration> gives_up_within;
  bool honors_retry_after = false;
  bool idempotent = false;
};

struct Experiment {
  std::string name;
  Match match;
  Trigger trigger;
  /// Usually one. Of several, chance picks one each time.
  std::vector<Fault> faults;
  /// For one of the experiments that a `failure:` expands to: its provider. They share a position.
  std::string provider;
  /// If it is not 0, this takes over from an experiment with the same number, on connections that are open.
  uint64_t lineage = 0;
  std::optional<Expectation> expect;
  /// In the file's list, from 0.
  size_t position = 0;

  /// Fails if the match, the trigger and the fault do not go together.
  Result<void> check() const;
};

struct Scenario {
  std::string name;
  std::string description;
  std::vector<Experiment> experiments;

  bool breaks_syscalls() const {
    return std::ranges::any_of(experiments, [](const Experiment& one) { return one.match.layer == Layer::Syscall; });
  }
};

/// The form in which names are compared: "Flaky API" is "flaky-api".
inline std::string slug(std::string_view name) {
  std::string text = to_lower(trim(name));
  std::ranges::replace(text, ' ', '-');
  return text;
}

}  // namespace mishap::faults
