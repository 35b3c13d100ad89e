#pragma once

#include <string>
#include <vector>

namespace mishap::cli {

/// From the arguments after the program's name to the exit code.
int main(const std::vector<std::string>& arguments);

}  // namespace mishap::cli
