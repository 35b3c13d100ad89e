#pragma once

#include "config/node.hpp"
#include "faults/match.hpp"

namespace mishap::config {

faults::Match read_match(const Node& node);
/// In upper case.
std::string read_method(const Node& node);

}  // namespace mishap::config
