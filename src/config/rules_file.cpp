#include "config/rules_file.hpp"

#include <fmt/format.h>

#include <set>

#include "base/file.hpp"

namespace mishap::config {
namespace {

std::span<const Node> entries(const Node& root, std::string_view key, std::set<std::string>& names) {
  names.clear();
  const Node* list = root.find(key);
  return list == nullptr || list->is(Node::Kind::Null) ? std::span<const Node>() : list->items();
}

void claim(const Node& node, const std::string& name, std::set<std::string>& names) {
  if (!names.insert(faults::slug(name)).second) node.fail(fmt::format("there is another named '{}'", name));
}

void append_list(std::string_view key, std::span<const WrittenEntry> list, std::string& text) {
  text += fmt::format("{}:{}\n", key, list.empty() ? " []" : "");
  for (WrittenEntry entry : list) {
    text += fmt::format("  - enabled: {}\n", entry.enabled);
    while (!entry.yaml.empty()) text.append("    ").append(take_until(entry.yaml, '\n')) += '\n';
  }
}

}  // namespace

RulesFile RulesFile::parse(std::string_view text, const std::filesystem::path& path) {
  const Node root = Node::parse(text, path.string());
  const Node& format = root.require(
      "format", "a rules file starts with 'format: 1', and a scenario file goes with --config or 'scenarios create'");
  if (format.integer(1, UINT64_MAX) > kFormat) format.fail("a later version of mishap wrote this file");
  root.allow_only({"format", "scenarios", "rules"});
  RulesFile file;
  std::set<std::string> names;
  for (const Node& node : entries(root, "scenarios", names)) {
    node.require("name", "each scenario in a rules file has one");
    ScenarioDefinition& scenario = file.scenarios.emplace_back(read_scenario(node.without("enabled")));
    scenario.enabled = node.find("enabled") != nullptr && node.find("enabled")->boolean();
    claim(node, scenario.scenario.name, names);
  }
  for (const Node& node : entries(root, "rules", names)) {
    claim(node, file.rules.emplace_back(read_rule(node, std::filesystem::absolute(path).parent_path())).rule->name,
          names);
  }
  return file;
}

RulesFile RulesFile::load(const std::filesystem::path& path) {
  const auto text = read_file(path, kMaxFileSize);
  if (!text) throw UsageError(text.error());
  return parse(*text, path);
}

std::string write_rules_file(std::span<const WrittenEntry> scenarios, std::span<const WrittenEntry> rules) {
  std::string text = fmt::format("format: {}\n", RulesFile::kFormat);
  append_list("scenarios", scenarios, text);
  append_list("rules", rules, text);
  return text;
}

}  // namespace mishap::config
