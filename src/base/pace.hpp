#pragma once

#include <algorithm>
#include <atomic>

#include "base/units.hpp"

namespace mishap {

/// A rate that any number of senders, on any threads, share by taking turns.
class Pace {
 public:
  explicit Pace(uint64_t bytes_per_second) : rate_(bytes_per_second) {}

  /// How much to send at a time for the flow to be even.
  size_t slice_size() const { return std::max<uint64_t>(1, rate_ / kSlicesPerSecond); }

  /// When `bytes` more may be sent.
  Clock::time_point book(size_t bytes, Clock::time_point now) {
    const Duration takes = from_seconds(static_cast<double>(bytes) / static_cast<double>(rate_));
    Clock::time_point booked = booked_until_;
    Clock::time_point due;
    do due = (booked < now - kCatchUp ? now : booked) + takes;
    while (!booked_until_.compare_exchange_weak(booked, due));
    return due;
  }

 private:
  static constexpr uint64_t kSlicesPerSecond = 50;
  /// Lateness up to this is made up for, so that timers do not add to the total. A longer pause earns no burst.
  static constexpr Duration kCatchUp = 20ms;

  uint64_t rate_;
  std::atomic<Clock::time_point> booked_until_;
};

}  // namespace mishap
