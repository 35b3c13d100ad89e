#pragma once

#include <filesystem>

#include "base/environment.hpp"
#include "base/handle.hpp"

namespace mishap::process {

/// A new folder that is removed with all that it holds.
class TemporaryFolder : Pinned {
 public:
  /// Throws SetupError.
  explicit TemporaryFolder(const Environment& environment);
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace mishap::process
