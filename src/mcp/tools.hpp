#pragma once

#include "base/environment.hpp"
#include "base/json.hpp"

namespace mishap::mcp {

Json describe_tools();

/// The result of tools/call, in which a failure of the tool is an ordinary result. Nothing if there is no such tool.
std::optional<Json> call_tool(std::string_view name, const Json& arguments, const Environment& environment);

}  // namespace mishap::mcp
