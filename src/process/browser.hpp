#pragma once

#include <filesystem>

#include "base/environment.hpp"
#include "base/error.hpp"

namespace mishap::process {

/// Opens a link in $BROWSER or the desktop's. It goes by way of a private page at `stepping_stone`, because anyone on
/// the machine can read a command's arguments, and the link has a token in it.
Result<void> open_in_browser(const std::string& link, const std::filesystem::path& stepping_stone,
                             const Environment& environment);

}  // namespace mishap::process
