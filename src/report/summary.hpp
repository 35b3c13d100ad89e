#pragma once

#include <string>

#include "report/style.hpp"
#include "verdict/run_result.hpp"

namespace mishap::report {

/// The run at a glance, for a person. `repeat` is the command line that runs it again.
std::string summarize(const verdict::RunResult& result, std::string_view repeat, const Style& style);

}  // namespace mishap::report
