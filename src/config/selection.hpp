#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/built_ins.hpp"
#include "config/rules_file.hpp"

namespace mishap::config {

/// The scenarios and rules that a command line asks for, and how it adjusts them.
struct Selection {
  struct Source {
    /// A built-in's name, or that of a scenario in the rules file; otherwise a file's path.
    bool by_name = false;
    std::string name;
  };

  std::vector<Source> sources;
  /// An exported rules file.
  std::optional<std::string> tools;
  /// For the built-ins. Its provider is for files too.
  Narrowing narrowing;
  /// Replaces every trigger and probability.
  std::optional<std::string> when;
};

/// The sources come first, switched on, and then the rest of the rules file. Throws a UsageError for a bad file or
/// flag.
RulesFile load_selection(const Selection& selection);

}  // namespace mishap::config
