// The arithmetic of triggers and chance. It is C, because the eBPF programs compile it too: a seed must give the same
// faults in every mode and on every machine.
#pragma once

#ifdef __cplusplus
#define MISHAP_PURE constexpr
#else
#define MISHAP_PURE static inline __attribute__((always_inline))
#endif

typedef unsigned long long MishapNumber;

// NOLINTNEXTLINE(performance-enum-size): C has no way to say that.
enum MishapTrigger { MishapAlways, MishapFirst, MishapAfter, MishapNth, MishapEvery, MishapDuring };

/// Folds `value` into `state` with SplitMix64's finaliser.
MISHAP_PURE MishapNumber mishap_mix(MishapNumber state, MishapNumber value) {
  MishapNumber x = state + (0x9e3779b97f4a7c15 * (value + 1));
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

struct MishapSchedule {
  MishapNumber trigger;
  MishapNumber count;
  /// The window of MishapDuring, in nanoseconds.
  MishapNumber from;
  MishapNumber until;
  /// The probability, out of 2 to the 53rd.
  MishapNumber odds;
};

/// `number` counts matches from 1; `elapsed` is the time since the scenario went on.
MISHAP_PURE int mishap_is_due(const struct MishapSchedule* schedule, MishapNumber number, MishapNumber elapsed) {
  switch (schedule->trigger) {
    case MishapFirst:
      return number <= schedule->count;
    case MishapAfter:
      return number > schedule->count;
    case MishapNth:
      return number == schedule->count;
    case MishapEvery:
      return number % schedule->count == 0;
    case MishapDuring:
      return elapsed >= schedule->from && elapsed < schedule->until;
    default:
      return 1;
  }
}

/// Whether chance picks that match. `sequence` is the experiment's own.
MISHAP_PURE int mishap_is_picked(const struct MishapSchedule* schedule, MishapNumber sequence, MishapNumber number) {
  return (mishap_mix(sequence, number) >> 11) < schedule->odds;
}
