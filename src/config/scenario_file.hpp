#pragma once

#include <filesystem>
#include <string_view>

#include "config/node.hpp"
#include "faults/scenario.hpp"
#include "llm/provider.hpp"

namespace mishap::config {

/// A scenario together with how it was written, which is what gets saved and shown.
struct ScenarioDefinition {
  Node source;
  faults::Scenario scenario;
  bool enabled = false;
};

// Each throws a UsageError that names the place. `provider` narrows the failures that name none.

ScenarioDefinition read_scenario(const Node& root, const std::string& default_name = "",
                                 const llm::Provider* provider = nullptr);
/// YAML or JSON. A scenario without a name takes the file's.
ScenarioDefinition parse_scenario(std::string_view text, const std::filesystem::path& name,
                                  const llm::Provider* provider = nullptr);
ScenarioDefinition load_scenario(const std::filesystem::path& path, const llm::Provider* provider = nullptr);

/// The `name` of a scenario or a rule.
std::string read_name(const Node& map, const std::string& otherwise);

}  // namespace mishap::config
