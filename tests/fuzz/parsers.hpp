#pragma once

#include <string_view>

namespace mishap::fuzz {

/// Gives the input to the parser that its first byte picks. It must come back, and aborts if an invariant is broken.
void parse(std::string_view input);

}  // namespace mishap::fuzz
