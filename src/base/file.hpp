#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/units.hpp"

namespace mishap {

Result<std::string> read_file(const std::filesystem::path& path, size_t limit = 16 * kMiB);

/// Creates or overwrites a file. Throws SetupError.
void write_file(const std::filesystem::path& path, std::string_view content, mode_t mode = 0666);

/// Writes all of `content`, waiting if need be. False on an error, which errno names.
bool write_all(int fd, std::string_view content);

}  // namespace mishap
