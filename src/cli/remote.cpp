#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "cli/remote_commands.hpp"

namespace mishap::cli {

api::Client server() { return api::Client(Environment::inherited()); }

std::string read_input(const std::string& file) {
  auto text = read_file(file == "-" ? "/dev/stdin" : file);
  if (!text) throw UsageError(text.error());
  return std::move(*text);
}

void download(std::string_view path, const api::Client::Query& query, const std::string& file) {
  std::string text;
  server().stream("GET", {path}, query, "", [&](std::string_view piece) { text += piece; });
  if (file == "-") {
    print(text);
  } else if (const auto status = std::filesystem::symlink_status(file);
             std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    write_file(file, text, 0600);
  } else {
    replace_file(file, text, 0600);
  }
}

bool printed_as_json(const Json& answer, const RemoteFlags& flags) {
  if (flags.json) print(dump_json(answer, 2) + "\n");
  return flags.json;
}

std::string cell(const Json& value) {
  return value.is_null() ? "" : printable(value.is_string() ? value.get<std::string>() : dump_json(value));
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  const auto width_of = [](std::string_view text) {
    return static_cast<size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
  };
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

}  // namespace mishap::cli
