#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/trigger_math.h"
#include "base/units.hpp"

namespace mishap::faults {

/// Which of an experiment's matches get its fault.
struct Trigger {
  enum class Kind : uint8_t {
    Always = MishapAlways,
    First = MishapFirst,
    After = MishapAfter,
    Nth = MishapNth,
    Every = MishapEvery,
    During = MishapDuring
  };
  static constexpr auto kKindNames =
      std::to_array<std::string_view>({"always", "first", "after", "nth", "every", "during"});

  Kind kind = Kind::Always;
  uint64_t count = 0;
  DurationRange window;
  bool per_call = false;
  double probability = 1;

  /// From a kind's name and its value: ("first", "2"), ("during", "10s..40s").
  static Result<Trigger> make(std::string_view kind_name, std::string_view value);
  /// From the --when flag: `always`, `first:2`, `20%`.
  static Result<Trigger> parse(std::string_view spec);

  /// `number` counts matches from 1; `elapsed` is the time since the scenario went on.
  bool is_due(uint64_t number, Duration elapsed) const;
  MishapSchedule schedule() const;
  std::string describe() const;
};

}  // namespace mishap::faults
