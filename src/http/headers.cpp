#include "http/headers.hpp"

namespace mishap::http {
namespace {

constexpr size_t kUsualFieldCount = 12;
constexpr size_t kUsualSize = 255;

}  // namespace

bool Headers::has_token(std::string_view name, std::string_view token) const {
  if (!may_have(name)) return false;
  for (Field field : *this) {
    if (!iequals(field.name, name)) continue;
    while (!field.value.empty()) {
      if (iequals(trim(take_until(field.value, ',')), token)) return true;
    }
  }
  return false;
}

void Headers::add(std::string_view name, std::string_view value) {
  if (lines_.empty()) lines_.reserve(kUsualSize);
  const size_t start = lines_.size();
  lines_.append(name).append(": ").append(value).append("\r\n");
  index(start, name.size(), start + name.size() + 2, value.size());
}

void Headers::set(std::string_view name, std::string_view value) {
  if (has(name)) {
    replace(name, value);
  } else {
    add(name, value);
  }
}

void Headers::erase(std::string_view name) {
  if (has(name)) replace(name, std::nullopt);
}

void Headers::replace(std::string_view name, std::optional<std::string_view> value) {
  Headers kept;
  kept.lines_.reserve(lines_.size());
  for (size_t i = 0; i < index_.size(); ++i) {
    const Entry& entry = index_[i];
    if (!iequals(field(entry).name, name)) {
      const size_t line_end = i + 1 < index_.size() ? index_[i + 1].line_start : lines_.size();
      const size_t start = kept.lines_.size();
      kept.lines_.append(lines_, entry.line_start, line_end - entry.line_start);
      kept.index(start, entry.name_size, start + entry.value_start - entry.line_start, entry.value_size);
    } else if (value) {
      kept.add(field(entry).name, *value);
      value.reset();
    }
  }
  *this = std::move(kept);
}

void Headers::adopt_lines(std::string_view lines) {
  lines_ = lines;
  index_.clear();
  present_ = 0;
}

void Headers::index(size_t line_start, size_t name_size, size_t value_start, size_t value_size) {
  if (index_.empty()) index_.reserve(kUsualFieldCount);
  index_.push_back({.line_start = static_cast<uint32_t>(line_start),
                    .name_size = static_cast<uint32_t>(name_size),
                    .value_start = static_cast<uint32_t>(value_start),
                    .value_size = static_cast<uint32_t>(value_size)});
  present_ |= bit_of(field(index_.back()).name);
}

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("!#$%&'*+-.^_`|~").contains(c);
  });
}

}  // namespace mishap::http
