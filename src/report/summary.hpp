#pragma once

#include <string>

#include "report/style.hpp"
#include "verdict/run_result.hpp"

namespace mishap::report {

/// Why it has its exit code: "the command passed under 2 faults".
std::string explain_verdict(const verdict::RunResult& result);
/// "PASS", "FAIL", "ERROR", "UNTESTED"
std::string_view verdict_word(verdict::ExitCode code);
/// "PASS (exit 0): " and the reason.
std::string verdict_line(verdict::ExitCode code, std::string_view reason, const Style& style);

/// The run at a glance, for a person. `repeat` is the command line that runs it again.
std::string summarize(const verdict::RunResult& result, std::string_view repeat, const Style& style);

}  // namespace mishap::report
