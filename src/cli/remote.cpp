#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "cli/remote_commands.hpp"

namespace mishap::cli {

api::Client server() { return api::Client(Environment::inherited()); }

std::string state_of(const Json& entry) { return entry["on"] == true ? "on" : "off"; }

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
  } else {
    write_private_file(file, text);
  }
}

bool printed_as_json(const Json& answer, const RemoteFlags& flags) {
  if (flags.json) print(dump_json(answer, 2) + "\n");
  return flags.json;
}

}  // namespace mishap::cli
