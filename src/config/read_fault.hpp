#pragma once

#include "config/node.hpp"
#include "faults/fault.hpp"

namespace mishap::config {

faults::Fault read_fault(const Node& node);

}  // namespace mishap::config
