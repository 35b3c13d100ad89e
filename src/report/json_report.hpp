#pragma once

#include <string>

#include "verdict/run_result.hpp"

namespace mishap::report {

/// faultkit's fields, and mishap's own.
std::string json_report(const verdict::RunResult& result);

}  // namespace mishap::report
