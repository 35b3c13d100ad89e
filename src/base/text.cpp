#include "base/text.hpp"

#include <fmt/format.h>

#include <numeric>

namespace mishap {
namespace {

/// The length of the printable UTF-8 sequence that `text` starts with, or 0.
size_t printable_length(std::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return is_control(text[0]) ? 0 : 1;
  const auto length = static_cast<size_t>(std::countl_one(byte(0)));
  if (byte(0) < 0xc2 || length > 4 || text.size() < length) return 0;
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  const bool c1_control = byte(0) == 0xc2 && byte(1) < 0xa0;
  return c1_control ? 0 : length;
}

std::string escape_except(std::string_view text, std::string_view kept) {
  std::string out;
  while (!text.empty()) {
    const size_t length = kept.contains(text[0]) ? 1 : printable_length(text);
    if (length == 0) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    out += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = lower(c);
  return out;
}

std::string to_upper(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - ('a' - 'A'));
  }
  return out;
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> items;
  while (!text.empty()) {
    if (const auto item = trim(take_until(text, separator)); !item.empty()) items.push_back(item);
  }
  return items;
}

uint64_t read_big_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

void append_big_endian(std::string& out, uint64_t value, int width) {
  while (width-- > 0) out += static_cast<char>(value >> (8 * width));
}

size_t edit_distance(std::string_view a, std::string_view b) {
  // The cost is quadratic, and no one mistypes a longer name.
  constexpr size_t kLongest = 200;
  a = a.substr(0, kLongest);
  b = b.substr(0, kLongest);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (lower(from) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string_view> valid) {
  std::string message = fmt::format("unknown {} '{}'", kind, shorten(name, 80));
  if (valid.empty()) return message;
  // A name that holds the other ("status", "http_status") is nearer than its edit distance says.
  const std::string typed = to_lower(name);
  const auto distance = [&](std::string_view candidate) {
    const bool nested =
        std::min(typed.size(), candidate.size()) >= 3 && (candidate.contains(typed) || typed.contains(candidate));
    return edit_distance(typed, candidate) * (nested ? 1 : 4);
  };
  constexpr size_t kMostListed = 40;
  if (valid.size() > kMostListed)
    return fmt::format("{}; did you mean '{}'?", message, *std::ranges::min_element(valid, {}, distance));
  return fmt::format("{}; did you mean '{}'? (valid: {})", message, *std::ranges::min_element(valid, {}, distance),
                     fmt::join(valid, ", "));
}

std::string printable(std::string_view text) { return escape_except(text, ""); }

std::string printable_lines(std::string_view text) {
  std::string out;
  for (size_t end = text.find("\r\n"); end != std::string_view::npos; end = text.find("\r\n")) {
    out += escape_except(text.substr(0, end), "\n\t");
    text.remove_prefix(end + 1);
  }
  return out + escape_except(text, "\n\t");
}

bool is_utf8_text(std::string_view text, bool cut_short) {
  while (!text.empty()) {
    const size_t length = std::string_view("\n\r\t\f\x1b").contains(text[0]) ? 1 : printable_length(text);
    if (length == 0) return cut_short && text.size() < 4 && (text[0] & 0xc0) == 0xc0;
    text.remove_prefix(length);
  }
  return true;
}

std::string shorten(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && (text[limit] & 0xc0) == 0x80) --limit;
  return std::string(text.substr(0, limit)) + "…";
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](char c) { return is_letter(c) || is_digit(c) || std::string_view("%+,-./:=@_").contains(c); };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  // $'…' is the only quoting in which a control character can be spelled out.
  const bool spelled = printable(word) != word;
  std::string out;
  for (const char c : word) {
    if (c == '\'') {
      out += spelled ? "\\'" : "'\\''";
    } else if (c == '\n') {
      out += "\\n";
    } else if (c == '\\' && spelled) {
      out += "\\\\";
    } else {
      out += c;
    }
  }
  return spelled ? "$'" + printable(out) + "'" : "'" + out + "'";
}

std::string shell_join(std::span<const std::string> words) {
  std::string line;
  for (const auto& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ordinal(uint64_t number) {
  constexpr std::array<std::string_view, 4> kSuffixes{"th", "st", "nd", "rd"};
  const bool teen = number % 100 / 10 == 1;
  return fmt::format("{}{}", number, kSuffixes.at(teen || number % 10 > 3 ? 0 : number % 10));
}

}  // namespace mishap
