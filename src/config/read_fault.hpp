#pragma once

#include "config/node.hpp"
#include "faults/scenario.hpp"

namespace mishap::config {

/// `layer` is that of the match beside it.
faults::Fault read_fault(const Node& node, faults::Layer layer);

/// A map of names to values, or to lists of them.
http::Headers read_headers(const Node& node);
/// In bytes a second, and at least 1.
uint64_t read_rate(const Node& node);

}  // namespace mishap::config
