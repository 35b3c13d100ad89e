#pragma once

#include "base/environment.hpp"

namespace mishap::mcp {

/// Speaks the Model Context Protocol on standard input and output, until the input ends.
void serve(const Environment& environment);

}  // namespace mishap::mcp
