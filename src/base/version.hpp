#pragma once

#include <string_view>

namespace mishap {

std::string_view version();

}  // namespace mishap
