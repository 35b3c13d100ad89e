#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>

#include "base/handle.hpp"

namespace mishap {

Result<std::string> read_file(const std::filesystem::path& path, size_t limit) {
  const auto cannot = [&](std::string_view why) { return fail(fmt::format("cannot read {}: {}", path.string(), why)); };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return cannot(errno_text(errno));
  struct stat status{};
  ::fstat(file.get(), &status);
  const size_t known_size = S_ISREG(status.st_mode) ? static_cast<size_t>(status.st_size) : 0;
  std::string content;
  content.reserve(known_size <= limit ? known_size : 0);
  std::array<char, 64 * kKiB> piece;
  while (std::max(known_size, content.size()) <= limit) {
    const ssize_t count = ::read(file.get(), piece.data(), piece.size());
    if (count == 0) return content;
    if (count > 0) content.append(piece.data(), static_cast<size_t>(count));
    if (count < 0 && errno != EINTR) return cannot(errno_text(errno));
  }
  return cannot(fmt::format("it is larger than the limit of {}", format_size(limit)));
}

void check_writable(const std::filesystem::path& path) {
  std::error_code ignored;
  const auto subject = std::filesystem::exists(path, ignored) ? path : std::filesystem::absolute(path).parent_path();
  if (::access(subject.c_str(), W_OK) != 0)
    throw SetupError(fmt::format("cannot write {}: {}", path.string(), errno_text(errno)));
}

void write_file(const std::filesystem::path& path, std::string_view content, mode_t mode) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
  if (!file || !write_all(file.get(), content)) {
    throw SetupError(fmt::format("cannot write {}: {}", path.string(), errno_text(errno)));
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw SetupError("cannot make a pipe: " + errno_text(errno));
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  out = Descriptor(ends[0]);
  in = Descriptor(ends[1]);
}

void write_private_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored))
    return write_file(path, content);
  replace_file(std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored), content, 0600);
}

void replace_file(const std::filesystem::path& path, std::string_view content, mode_t mode, Durability durability) {
  const bool durable = durability == Durability::SurvivesPowerLoss;
  // A link stays a link. A durable file has one writer, so a draft that a crash left behind is taken over.
  std::error_code ignored;
  const std::filesystem::path target =
      std::filesystem::is_symlink(path, ignored) ? std::filesystem::weakly_canonical(path, ignored) : path;
  const std::string draft = target.string() + (durable ? ".new" : fmt::format(".{}.new", ::getpid()));
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file || !write_all(file.get(), content) || (durable && ::fsync(file.get()) != 0) ||
      ::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string why = errno_text(errno);
    ::unlink(draft.c_str());
    throw SetupError(fmt::format("cannot write {}: {}", path.string(), why));
  }
  if (durable) ::fsync(Descriptor(::open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
}

bool write_all(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(fd, content.data(), content.size());
    if (count >= 0) {
      content.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      // A command that shares our stderr may have made it non-blocking; Node does.
      pollfd writable{.fd = fd, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace mishap
