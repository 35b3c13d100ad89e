#pragma once

#include <chrono>
#include <string>

namespace mishap {

/// In UTC, to the second or to the nanosecond.
std::string rfc3339(std::chrono::system_clock::time_point time, bool nanoseconds);

}  // namespace mishap
