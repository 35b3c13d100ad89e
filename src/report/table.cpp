#include "report/table.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace mishap::report {
namespace {

size_t width_of(std::string_view text) {
  size_t width = 0;
  for (; !text.empty(); take_until(text, 'm'))
    width += std::ranges::count_if(take_until(text, '\x1b'), [](char c) { return (c & 0xc0) != 0x80; });
  return width;
}

}  // namespace

std::string cell(const Json& value) {
  return value.is_null() ? "" : printable(value.is_string() ? value.get<std::string>() : dump_json(value));
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      line.append(row[i]).append(i + 1 < row.size() ? widths[i] - width_of(row[i]) + 2 : 0, ' ');
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace mishap::report
