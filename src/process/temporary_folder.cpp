#include "process/temporary_folder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace mishap::process {

TemporaryFolder::TemporaryFolder(const Environment& environment) {
  const std::string named = environment.get("TMPDIR");
  const auto parent = std::filesystem::absolute(named.empty() ? "/tmp" : named);
  std::string name = parent / "mishap-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw SetupError(fmt::format("cannot make a folder in {}: {}", parent.string(), errno_text(errno)));
  ::chmod(name.c_str(), 0711);  // The command may change user, and must still read the bundle.
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace mishap::process
