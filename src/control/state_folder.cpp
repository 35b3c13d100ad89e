#include "control/state_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/file.hpp"

namespace mishap::control {
namespace {

namespace fs = std::filesystem;

struct flock whole_file() {
  struct flock range{};
  range.l_type = F_WRLCK;
  return range;
}

}  // namespace

StateFolder::StateFolder(const Environment& environment) : path_(environment.get("MISHAP_HOME")) {
  if (path_.empty()) {
    const fs::path xdg = environment.get("XDG_STATE_HOME");
    const fs::path home = environment.get("HOME");
    if (xdg.empty() && home.empty()) throw SetupError("there is no folder for mishap's state; set MISHAP_HOME");
    path_ = (xdg.empty() ? home / ".local/state" : xdg) / "mishap";
  }
  path_ = fs::absolute(path_);
}

const fs::path& StateFolder::make() const {
  std::error_code error;
  if (fs::create_directories(path_, error)) fs::permissions(path_, fs::perms::owner_all, error);
  if (error) throw SetupError(fmt::format("cannot make {}: {}", path_.string(), error.message()));
  return path_;
}

void StateFolder::lock() {
  make();
  // The kernel drops the lock however the process ends, and others can test it without taking it.
  lock_ = Descriptor(::open(lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock_) throw SetupError(fmt::format("cannot write {}: {}", lock_file().string(), errno_text(errno)));
  struct flock range = whole_file();
  if (::fcntl(lock_.get(), F_SETLK, &range) != 0) {
    ::fcntl(lock_.get(), F_GETLK, &range);
    throw SetupError(
        fmt::format("another mishap serve (process {}) is using {}; stop it, or set MISHAP_HOME to another folder",
                    range.l_pid, path_.string()));
  }
  std::ignore = ::ftruncate(lock_.get(), 0);
}

void StateFolder::announce(const std::string& api_url) const { write_all(lock_.get(), api_url); }

std::optional<std::string> StateFolder::running_api() const {
  const Descriptor file(::open(lock_file().c_str(), O_RDONLY | O_CLOEXEC));
  struct flock range = whole_file();
  if (!file || ::fcntl(file.get(), F_GETLK, &range) != 0 || range.l_type == F_UNLCK) return std::nullopt;
  return read_file(lock_file()).value_or("");
}

std::string StateFolder::secret(const fs::path& file, std::string (*fresh)()) {
  std::error_code ignored;
  if (!fs::exists(file, ignored)) replace_file(file, fresh(), 0600, Durability::SurvivesPowerLoss);
  ::chmod(file.c_str(), 0600);
  const auto content = read_file(file);
  if (!content) throw SetupError(content.error());
  return *content;
}

std::string new_token() {
  std::array<uint64_t, 3> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0) throw SetupError("cannot make a token: " + errno_text(errno));
  return fmt::format("{:016x}", fmt::join(bits, ""));
}

}  // namespace mishap::control
