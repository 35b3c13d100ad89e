#pragma once

#include "config/node.hpp"
#include "faults/match.hpp"

namespace mishap::config {

/// A match on requests.
faults::Match read_match(const Node& node);
/// An experiment's, which may be on any layer.
faults::Match read_any_match(const Node& node);
/// In upper case.
std::string read_method(const Node& node);

}  // namespace mishap::config
