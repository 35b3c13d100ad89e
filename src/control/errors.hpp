#pragma once

#include "base/error.hpp"

namespace mishap::control {

/// There is no such scenario, rule or request; or no server to ask.
struct NotFound : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The request is well formed, but clashes with what is there.
struct Conflict : UsageError {
  using UsageError::UsageError;
};

}  // namespace mishap::control
