#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/built_ins.hpp"
#include "config/node.hpp"
#include "report/table.hpp"

namespace mishap::cli {

ExitCode templates_command(const std::string& name, bool json) {
  if (!name.empty()) {
    const config::BuiltIn& built_in = config::find_built_in(name);
    print(json ? dump_json(config::Node::parse(built_in.yaml, name).to_json(), 2) + "\n" : std::string(built_in.yaml));
    return ExitCode::Passed;
  }
  const Json list = config::describe_built_ins();
  std::vector<std::vector<std::string>> rows;
  for (const Json& built_in : list)
    rows.push_back({report::cell(built_in["id"]), report::cell(built_in["description"])});
  print(json ? dump_json(list, 2) + "\n" : report::table(rows));
  return ExitCode::Passed;
}

}  // namespace mishap::cli
