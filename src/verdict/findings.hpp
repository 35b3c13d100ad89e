#pragma once

#include "verdict/call.hpp"

namespace mishap::verdict {

/// Something that a client did wrong, in one call or in several alike.
struct Finding {
  /// "no-backoff"; or for a broken expectation, its key.
  std::string_view kind;
  std::string message;
  /// Empty for a broken expectation.
  std::string_view remedy;
  /// Whose expectation it broke. Null for the rest.
  std::shared_ptr<const faults::LiveExperiment> expected_by;
  /// The first such call, and how many there were.
  Timeline evidence;
  uint64_t calls = 1;
};

/// A false accusation is worse than a miss, so each needs clear evidence.
std::vector<Finding> find_faults_in(const Call& call);

/// What the experiments that broke the call expected of it in vain.
std::vector<Finding> broken_expectations(const Call& call);

}  // namespace mishap::verdict
