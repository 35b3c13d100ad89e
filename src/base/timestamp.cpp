#include "base/timestamp.hpp"

#include <fmt/compile.h>

namespace mishap {

std::string rfc3339(std::chrono::system_clock::time_point time, bool nanoseconds) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(std::chrono::nanoseconds(time - day));
  return fmt::format(FMT_COMPILE("{}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     nanoseconds ? fmt::format(".{:09}", clock.subseconds().count()) : "");
}

}  // namespace mishap
