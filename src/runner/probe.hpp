#pragma once

#include "base/environment.hpp"
#include "base/error.hpp"
#include "runner/mode.hpp"

namespace mishap::runner {

// Each runs a small command, and fails with what is missing.

/// Sees that a fault really fires. Gives the mode's full name.
Result<std::string> probe_mode(Mode mode, const Environment& inherited);
Result<std::string> probe_capture(const Environment& inherited);

}  // namespace mishap::runner
