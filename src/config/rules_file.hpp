#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "config/scenario_file.hpp"
#include "rules/rule.hpp"

namespace mishap::config {

struct RuleDefinition {
  Node source;
  std::shared_ptr<const rules::Rule> rule;
  bool enabled = true;
};

/// A relative path in it is taken from `folder`.
RuleDefinition read_rule(const Node& node, const std::filesystem::path& folder);

/// Scenarios and rules in one file: what `serve` saves, and what `rules export` writes.
struct RulesFile {
  static constexpr uint64_t kFormat = 1;

  std::vector<ScenarioDefinition> scenarios;
  std::vector<RuleDefinition> rules;

  /// Both throw a UsageError that names the place.
  static RulesFile parse(std::string_view text, const std::filesystem::path& path);
  static RulesFile load(const std::filesystem::path& path);
};

/// One entry of such a file, ready to be put together with others.
struct WrittenEntry {
  std::string_view yaml;
  bool enabled = false;
};
std::string write_rules_file(std::span<const WrittenEntry> scenarios, std::span<const WrittenEntry> rules);

}  // namespace mishap::config
