#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

namespace mishap::cli {

/// A JSON value as text for a terminal; null is empty.
std::string cell(const Json& value);
/// Aligns all columns but the last.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace mishap::cli
