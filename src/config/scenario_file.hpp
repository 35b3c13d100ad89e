#pragma once

#include <filesystem>
#include <string_view>

#include "faults/scenario.hpp"

namespace mishap::config {

/// Both read YAML or JSON, and throw a UsageError that names the place.
faults::Scenario parse_scenario(std::string_view text, const std::filesystem::path& name);
faults::Scenario load_scenario(const std::filesystem::path& path);

}  // namespace mishap::config
