#include <nlohmann/json.hpp>

#include "cli/remote_commands.hpp"

namespace mishap::cli {

void list_rules(const RemoteFlags& flags) {
  const Json rules = server().call("GET", {"rules"});
  if (printed_as_json(rules, flags)) return;
  std::vector<std::vector<std::string>> rows;
  for (const Json& rule : rules)
    rows.push_back({state_of(rule), cell(rule["name"]), cell(rule["kind"]), cell(rule["match"]),
                    rule["saved"] == true ? "" : "(not saved)"});
  print(rules.empty() ? "There are no rules. Add some with: mishap rules import FILE\n" : table(rows));
}

void export_rules(const RemoteFlags& flags) { download("export", {}, flags.file); }

void import_rules(const RemoteFlags& flags) {
  const std::string path = std::filesystem::absolute(flags.file == "-" ? "stdin" : flags.file);
  const Json outcome = server().call("POST", {"import"}, {{"file", path}}, read_input(flags.file));
  if (printed_as_json(outcome, flags)) return;
  for (const Json& name : outcome["added"]) print("Added " + cell(name) + "\n");
  for (const Json& name : outcome["skipped"]) print(cell(name) + " was there already\n");
}

}  // namespace mishap::cli
