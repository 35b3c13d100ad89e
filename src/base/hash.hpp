#pragma once

#include <cstdint>
#include <string_view>

namespace mishap {

// Seeds must repeat a run on any machine, so these are spelled out instead of left to std::hash.

/// Folds `value` into `state` with SplitMix64's finaliser.
constexpr uint64_t mix(uint64_t state, uint64_t value) {
  uint64_t x = state + (0x9e3779b97f4a7c15 * (value + 1));
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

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
