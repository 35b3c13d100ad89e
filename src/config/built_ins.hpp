#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "config/scenario_file.hpp"

namespace mishap::config {

/// How to aim a built-in.
struct Narrowing {
  std::optional<std::string> url;
  std::optional<std::string> operation;
  /// More conditions, as a match has them.
  std::optional<Node> conditions;
  const llm::Provider* provider = nullptr;
};

/// A file under scenarios/, embedded at build time.
struct BuiltIn {
  std::string_view slug;
  std::string_view yaml;

  ScenarioDefinition load() const;
  /// Throws a UsageError if the narrowing is bad, or if an HTTP template has no URL.
  ScenarioDefinition load(const Narrowing& narrowing) const;
};

std::span<const BuiltIn> built_ins();
/// The id, name and description of each, whether it needs a URL, and whether `serve` can carry it out.
Json describe_built_ins();

/// Throws a UsageError that names the nearest one.
const BuiltIn& find_built_in(std::string_view name);

}  // namespace mishap::config
