#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace mishap {

/// In UTC, to the second or to the nanosecond.
std::string rfc3339(std::chrono::system_clock::time_point time, bool nanoseconds);

/// As HTTP writes dates: Sun, 06 Nov 1994 08:49:37 GMT.
std::optional<std::chrono::system_clock::time_point> parse_http_date(const std::string& text);

}  // namespace mishap
