#pragma once

#include <string>
#include <vector>

namespace mishap::cli {

/// From the program's name and the arguments after it to the exit code.
int main(std::string_view program, const std::vector<std::string>& arguments);

}  // namespace mishap::cli
