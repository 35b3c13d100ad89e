#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mishap {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

constexpr bool iequals(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::ranges::equal(a, b, {}, lower, lower);
}
constexpr bool istarts_with(std::string_view text, std::string_view prefix) {
  return iequals(text.substr(0, prefix.size()), prefix);
}

template <class Range, class T>
constexpr bool contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);

/// Removes and returns the text up to the first `separator`, which is dropped too; or all of it.
std::string_view take_until(std::string_view& text, char separator);

/// The trimmed, non-empty items of a list.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole text as a number, or nothing.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The integer that `bytes` hold, most significant byte first.
uint64_t read_big_endian(std::string_view bytes);
void append_big_endian(std::string& out, uint64_t value, int width);

size_t edit_distance(std::string_view a, std::string_view b);

/// "unknown KIND 'x'; did you mean 'y'? (valid: …)"
std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string_view> valid);

/// Text that cannot steer a terminal: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

/// The same, but line breaks and tabs stay.
std::string printable_lines(std::string_view text);
/// Whether it is UTF-8 with no control character but those, and escapes. If it has been cut short, so may its last
/// character.
bool is_utf8_text(std::string_view text, bool cut_short = false);

/// At most `limit` bytes of the text, with an ellipsis if there was more.
std::string shorten(std::string_view text, size_t limit);

std::string shell_quote(std::string_view word);
std::string shell_join(std::span<const std::string> words);

/// "1 request", "2 requests".
std::string counted(uint64_t count, std::string_view noun);

/// "1st", "2nd".
std::string ordinal(uint64_t number);

}  // namespace mishap
