#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

namespace mishap::report {

/// A JSON value as text for a terminal; null is empty.
std::string cell(const Json& value);
/// Aligns all columns but the last. Cells may be coloured.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace mishap::report
