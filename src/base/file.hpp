#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/handle.hpp"
#include "base/units.hpp"

namespace mishap {

Result<std::string> read_file(const std::filesystem::path& path, size_t limit = 16 * kMiB);

/// Finds out before a long job what would otherwise go wrong after it. Throws SetupError.
void check_writable(const std::filesystem::path& path);

/// Creates or overwrites a file. Throws SetupError.
void write_file(const std::filesystem::path& path, std::string_view content, mode_t mode = 0666);

enum class Durability : bool { SurvivesCrash, SurvivesPowerLoss };

/// Puts a new file in place in one step, so that a reader finds the old one or the new, whole. Throws SetupError.
void replace_file(const std::filesystem::path& path, std::string_view content, mode_t mode,
                  Durability durability = Durability::SurvivesCrash);

/// For what may hold private data: replaces a file with one of mode 0600, or writes to a device or a pipe.
void write_private_file(const std::filesystem::path& path, std::string_view content);

/// Both ends are closed on exec.
struct Pipe {
  /// Throws SetupError.
  Pipe();
  Descriptor out;
  Descriptor in;
};

/// Writes all of `content`, waiting if need be. False on an error, which errno names.
bool write_all(int fd, std::string_view content);

}  // namespace mishap
