#pragma once

#include "config/node.hpp"
#include "faults/match.hpp"

namespace mishap::config {

faults::Match read_match(const Node& node);

}  // namespace mishap::config
