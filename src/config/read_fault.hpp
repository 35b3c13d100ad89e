#pragma once

#include "config/node.hpp"
#include "faults/fault.hpp"

namespace mishap::config {

faults::Fault read_fault(const Node& node);

/// A map of names to values, or to lists of them.
http::Headers read_headers(const Node& node);
/// In bytes a second, and at least 1.
uint64_t read_rate(const Node& node);

}  // namespace mishap::config
