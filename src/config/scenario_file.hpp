#pragma once

#include <filesystem>
#include <string_view>

#include "faults/scenario.hpp"
#include "llm/provider.hpp"

namespace mishap::config {

/// Both read YAML or JSON, and throw a UsageError that names the place. `provider` narrows failures that name none.
faults::Scenario parse_scenario(std::string_view text, const std::filesystem::path& name,
                                const llm::Provider* provider = nullptr);
faults::Scenario load_scenario(const std::filesystem::path& path, const llm::Provider* provider = nullptr);

}  // namespace mishap::config
