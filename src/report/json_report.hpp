#pragma once

#include <string>

#include "base/json.hpp"
#include "verdict/run_result.hpp"

namespace mishap::report {

/// faultkit's fields, and mishap's own.
Json json_report(const verdict::RunResult& result);

}  // namespace mishap::report
