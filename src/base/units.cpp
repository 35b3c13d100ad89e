#include "base/units.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"

namespace mishap {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto kNanosecondsIn = std::to_array<Unit>({{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}});
constexpr auto kBytesIn = std::to_array<Unit>(
    {{"B", 1}, {"kB", 1e3}, {"KiB", 0x1p10}, {"MB", 1e6}, {"MiB", 0x1p20}, {"GB", 1e9}, {"GiB", 0x1p30}});
// Well inside 64 bits, even after a clock's reading is added: 31 years, or an exabyte.
constexpr double kLargest = 1e18;

std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  const auto taken = text.substr(0, static_cast<size_t>(std::ranges::find_if_not(text, wanted) - text.begin()));
  text = trim(text.substr(taken.size()));
  return taken;
}

/// Removes one number with its unit from the front of `text`.
std::optional<double> take_quantity(std::string_view& text, std::span<const Unit> units) {
  const auto number = parse_number<double>(take_while(text, [](char c) { return is_digit(c) || c == '.'; }));
  const auto name = take_while(text, is_letter);
  const auto unit = std::ranges::find_if(units, [&](const Unit& known) { return iequals(known.name, name); });
  const bool bits = name.size() > 1 && name[0] != lower(name[0]) && name.ends_with('b');  // As in Mb/s.
  if (!number || unit == units.end() || bits) return std::nullopt;
  return *number * unit->factor;
}

std::unexpected<std::string> not_a(std::string_view kind, std::string_view text, std::span<const Unit> units,
                                   std::string_view suffix, std::string_view example) {
  std::vector<std::string> names;
  for (const Unit& unit : units) names.push_back(fmt::format("{}{}", unit.name, suffix));
  return fail(fmt::format("'{}' is not a {}: write a number and a unit ({}), such as {}", shorten(text, 40), kind,
                          fmt::join(names, ", "), example));
}

std::optional<uint64_t> read_bytes(std::string_view text) {
  const auto bytes = take_quantity(text, kBytesIn);
  if (!bytes || !text.empty() || *bytes > kLargest) return std::nullopt;
  return std::llround(*bytes);
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  double total = 0;
  std::string_view rest = trim(text);
  do {
    const auto part = take_quantity(rest, kNanosecondsIn);
    if (!part) return not_a("duration", text, kNanosecondsIn, "", "250ms");
    total += *part;
  } while (!rest.empty());
  if (total > kLargest) return fail(fmt::format("'{}' is too long", shorten(text, 40)));
  return Duration(std::llround(total));
}

Result<DurationRange> parse_duration_range(std::string_view text) {
  const size_t dots = text.find("..");
  const auto low = parse_duration(text.substr(0, dots));
  if (!low) return fail(low.error());
  const auto high = dots == std::string_view::npos ? low : parse_duration(text.substr(dots + 2));
  if (!high) return fail(high.error());
  if (*high < *low) return fail(fmt::format("'{}' ends before it starts", shorten(text, 40)));
  return DurationRange{.low = *low, .high = *high};
}

Result<uint64_t> parse_size(std::string_view text) {
  if (const auto bytes = read_bytes(trim(text))) return *bytes;
  return not_a("size", text, kBytesIn, "", "4KiB");
}

Result<uint64_t> parse_rate(std::string_view text) {
  std::string_view rest = text;
  const auto bytes = read_bytes(trim(take_until(rest, '/')));
  if (bytes && iequals(trim(rest), "s")) return *bytes;
  return not_a("rate", text, kBytesIn, "/s", "2KiB/s");
}

Result<double> parse_fraction(std::string_view text) {
  const std::string_view digits = trim(text);
  const bool percent = digits.ends_with('%');
  const auto number = parse_number<double>(trim(digits.substr(0, digits.size() - (percent ? 1 : 0))));
  const double fraction = number.value_or(-1) / (percent ? 100 : 1);
  if (fraction >= 0 && fraction <= 1) return fraction;
  return fail(fmt::format("'{}' is not a number from 0 to 1, or from 0% to 100%", shorten(text, 40)));
}

std::string format_duration(Duration duration) {
  const double seconds = to_seconds(duration);
  if (duration >= 100s) return fmt::format("{:.0f} s", seconds);
  return duration >= 999500us ? fmt::format("{:.3g} s", seconds) : fmt::format("{:.3g} ms", seconds * 1000);
}

std::string format_duration_range(DurationRange range) {
  if (range.low == range.high) return format_duration(range.low);
  return fmt::format("{} to {}", format_duration(range.low), format_duration(range.high));
}

std::string format_size(uint64_t bytes) {
  if (bytes != 0 && bytes % kMiB == 0) return fmt::format("{} MiB", bytes / kMiB);
  if (bytes != 0 && bytes % kKiB == 0) return fmt::format("{} KiB", bytes / kKiB);
  return fmt::format("{} B", bytes);
}

std::string format_percent(double fraction) { return fmt::format("{:.4g}%", fraction * 100); }

}  // namespace mishap
