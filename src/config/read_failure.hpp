#pragma once

#include <vector>

#include "config/node.hpp"
#include "faults/scenario.hpp"
#include "llm/provider.hpp"

namespace mishap::config {

/// Expands an experiment with `failure:` into one for each provider. `common` has its name, match and trigger, and
/// `asked` is what --provider named, if anything.
std::vector<faults::Experiment> read_failure(const Node& experiment, const faults::Experiment& common,
                                             const llm::Provider* asked);

}  // namespace mishap::config
