#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faults/scenario.hpp"
#include "llm/provider.hpp"

namespace mishap::config {

/// The scenarios that a command line asks for, and how it adjusts them.
struct Selection {
  struct Source {
    bool built_in = false;
    /// A built-in's name, or a file's path.
    std::string name;
  };

  std::vector<Source> sources;
  /// These narrow the built-ins.
  std::optional<std::string> url;
  std::optional<std::string> operation;
  /// Narrows failures that name no provider.
  const llm::Provider* provider = nullptr;
  /// Replaces every trigger and probability.
  std::optional<std::string> when;
};

/// Throws a UsageError for a bad file or flag.
std::vector<faults::Scenario> load_selection(const Selection& selection);

}  // namespace mishap::config
