#include "base/timestamp.hpp"

#include <fmt/compile.h>

namespace mishap {

std::optional<std::chrono::system_clock::time_point> parse_http_date(const std::string& text) {
  constexpr int kLatestYear = 300;  // From 1900. The clock does not reach much further.
  std::tm parts{};
  if (::strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S", &parts) == nullptr || parts.tm_year < 0 ||
      parts.tm_year > kLatestYear)
    return std::nullopt;
  return std::chrono::system_clock::from_time_t(::timegm(&parts));
}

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
