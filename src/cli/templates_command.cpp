#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/built_ins.hpp"
#include "config/node.hpp"

namespace mishap::cli {

ExitCode templates_command(const std::string& name, bool json) {
  if (!name.empty()) {
    const config::BuiltIn& built_in = config::find_built_in(name);
    print(json ? dump_json(config::Node::parse(built_in.yaml, name).to_json(), 2) + "\n" : std::string(built_in.yaml));
    return ExitCode::Passed;
  }
  size_t width = 0;
  for (const config::BuiltIn& built_in : config::built_ins()) width = std::max(width, built_in.slug.size());
  Json list = Json::array();
  std::string table;
  for (const config::BuiltIn& built_in : config::built_ins()) {
    const faults::Scenario scenario = built_in.load();
    list.push_back({{"id", built_in.slug}, {"name", scenario.name}, {"description", scenario.description}});
    table += fmt::format("{:<{}}  {}\n", built_in.slug, width, scenario.description);
  }
  print(json ? dump_json(list, 2) + "\n" : table);
  return ExitCode::Passed;
}

}  // namespace mishap::cli
