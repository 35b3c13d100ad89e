#include <fmt/format.h>

#include "base/version.hpp"
#include "cli/commands.hpp"

namespace mishap::cli {

ExitCode version_command(bool only_number, bool json) {
  print(json ? fmt::format("{{\"version\": {}}}\n", json_quote(version()))
             : fmt::format("{}{}\n", only_number ? "" : "mishap ", version()));
  return ExitCode::Passed;
}

}  // namespace mishap::cli
