#pragma once

#include "base/json.hpp"
#include "report/style.hpp"

/// Findings and broken expectations for people, from the form that they have in JSON reports.
namespace mishap::report {

/// "no-backoff", "expected max_attempts"
std::string heading_of(const Json& finding);
/// One attempt to a line, each line starting with `indent`.
std::string timeline_text(const Json& timeline, std::string_view indent);
std::string findings_text(const Json& findings, const Style& style);

}  // namespace mishap::report
