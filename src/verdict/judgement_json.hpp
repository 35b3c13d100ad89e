#pragma once

#include "base/json.hpp"
#include "verdict/judge.hpp"

namespace mishap::verdict {

/// Times are in milliseconds from the call's start.
Json to_json(const Timeline& timeline);
Json to_json(const std::vector<Finding>& findings);

}  // namespace mishap::verdict
