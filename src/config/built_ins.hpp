#pragma once

#include <span>
#include <string_view>

#include "faults/scenario.hpp"
#include "llm/provider.hpp"

namespace mishap::config {

/// A file under scenarios/, embedded at build time.
struct BuiltIn {
  std::string_view slug;
  std::string_view yaml;

  faults::Scenario load(const llm::Provider* provider = nullptr) const;
};

std::span<const BuiltIn> built_ins();

/// Throws a UsageError that names the nearest one.
const BuiltIn& find_built_in(std::string_view name);

}  // namespace mishap::config
