#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

/// An exploration's report, as a whole.
namespace mishap::explore {

/// Sets its `exit_code` and `verdict` from its trials.
void pass_verdict(Json& report);

/// One report from those of all the shards. Throws a UsageError that names the file that is damaged, or the shard that
/// is missing.
Json merge_shards(const std::vector<std::string>& files, bool strict);

}  // namespace mishap::explore
