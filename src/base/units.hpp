#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace mishap {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;
using namespace std::chrono_literals;

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

/// From `low` to `high`; a single duration has both the same.
struct DurationRange {
  Duration low{};
  Duration high{};

  /// From `low` at 0 to `high` at 1.
  Duration at(double share) const { return low + std::chrono::duration_cast<Duration>((high - low) * share); }
};

Result<Duration> parse_duration(std::string_view text);             // 250ms, 1.5s, 1m30s
Result<DurationRange> parse_duration_range(std::string_view text);  // 3s, 1s..5s
Result<uint64_t> parse_size(std::string_view text);                 // 512B, 4KiB, 2MB
Result<uint64_t> parse_rate(std::string_view text);                 // 2KiB/s, as bytes a second
Result<double> parse_fraction(std::string_view text);               // 20%, 0.2

std::string format_duration(Duration duration);
std::string format_duration_range(DurationRange range);
std::string format_size(uint64_t bytes);
std::string format_percent(double fraction);

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
/// To the microsecond, for reports.
inline double milliseconds(Duration duration) { return static_cast<double>(duration / 1us) / 1e3; }
inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace mishap
