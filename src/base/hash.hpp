#pragma once

#include <cstdint>
#include <string_view>

#include "base/trigger_math.h"

namespace mishap {

// Seeds must repeat a run on any machine, so these are spelled out instead of left to std::hash.

constexpr uint64_t mix(uint64_t state, uint64_t value) { return mishap_mix(state, value); }

constexpr uint64_t mix(uint64_t state, std::string_view text) {
  for (const char c : text) state = mix(state, static_cast<unsigned char>(c));
  return state;
}

/// Maps evenly spread bits to [0, 1).
constexpr double to_unit_interval(uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// A sequence of numbers in [0, 1) that depends only on its seed.
class Dice {
 public:
  explicit Dice(uint64_t seed) : seed_(seed) {}
  double roll() { return to_unit_interval(mix(seed_, ++rolls_)); }

 private:
  uint64_t seed_;
  uint64_t rolls_ = 0;
};

}  // namespace mishap
