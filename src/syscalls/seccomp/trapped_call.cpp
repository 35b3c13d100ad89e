#include "syscalls/seccomp/trapped_call.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include <climits>

#include "base/file.hpp"
#include "net/peer_process.hpp"
#include "syscalls/seccomp/filter.hpp"

namespace mishap::syscalls {
namespace {

namespace fs = std::filesystem;
using faults::Call;

/// Ids are used again, so what is known of them is dropped long before they can have gone round.
constexpr Duration kMemory = 100ms;
constexpr size_t kPage = 4096;

Descriptor handle_of(pid_t process) { return Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, process, 0))); }
Descriptor copy_from(const Descriptor& process, int fd) {
  return Descriptor(static_cast<int>(::syscall(SYS_pidfd_getfd, process.get(), fd, 0)));
}

std::string target_of(const std::string& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

}  // namespace

Result<void> Copier::probe() {
  const Descriptor self = handle_of(::getpid());
  if (!self || !copy_from(self, self.get()))
    return fail(errno == ENOSYS ? "it needs Linux 5.6 or later"
                                : "pidfd_getfd() is forbidden; in a container, add --cap-add SYS_PTRACE");
  const int scope = parse_number<int>(trim(read_file("/proc/sys/kernel/yama/ptrace_scope").value_or(""))).value_or(0);
  if (scope > (::geteuid() == 0 ? 2 : 1))
    return fail(fmt::format("kernel.yama.ptrace_scope is {}, and has to be 0 or 1", scope));
  return {};
}

const Copier::Process& Copier::find(pid_t thread) {
  if (const Clock::time_point now = Clock::now(); now > fresh_until_) {
    by_thread_.clear();
    fresh_until_ = now + kMemory;
  }
  Process& process = by_thread_[thread];
  if (process.id != 0) return process;
  process = {.id = thread, .handle = handle_of(thread)};
  if (process.handle) return process;
  const std::string status = read_file(fmt::format("/proc/{}/status", thread)).value_or("");
  std::string_view rest = std::string_view(status).substr(std::min(status.find("\nTgid:"), status.size()));
  take_until(rest, ':');
  process.id = parse_number<pid_t>(trim(take_until(rest, '\n'))).value_or(thread);
  process.handle = handle_of(process.id);
  return process;
}

Descriptor Copier::copy(pid_t thread, int fd) { return copy_from(find(thread).handle, fd); }

faults::AppNames TrappedCall::app_names() {
  if (!names_) names_ = std::make_shared<const std::vector<std::string>>(net::process_names(pid()));
  return names_;
}

std::string TrappedCall::link() const { return fmt::format("/proc/{}/fd/{}", thread(), fd()); }

int TrappedCall::descriptor() {
  if (!copy_) {
    copy_ = copier_ != nullptr ? copier_->copy(thread(), fd()) : Descriptor();
    hidden_ = hidden_ || (copier_ != nullptr && !*copy_ && errno == EPERM);
  }
  return copy_->get();
}

TrappedCall::Object TrappedCall::object() {
  if (object_) return *object_;
  // Without a copy the same can be had from /proc, more slowly.
  const std::string path = copier_ == nullptr ? link() : "";
  struct stat status{};
  if ((path.empty() ? ::fstat(descriptor(), &status) : ::stat(path.c_str(), &status)) != 0)
    hidden_ = hidden_ || errno == EACCES;
  if (!S_ISSOCK(status.st_mode))
    return *(object_ = S_ISREG(status.st_mode)   ? Object::File
                       : S_ISDIR(status.st_mode) ? Object::Folder
                                                 : Object::Other);
  constexpr const char* kAttribute = "system.sockprotoname";
  std::array<char, 32> name{};
  path.empty() ? ::fgetxattr(descriptor(), kAttribute, name.data(), name.size() - 1)
               : ::getxattr(path.c_str(), kAttribute, name.data(), name.size() - 1);
  const std::string_view protocol = name.data();
  datagram_ = protocol.starts_with("UDP");
  return *(object_ = datagram_ ? Object::Udp : protocol.contains("TCP") ? Object::Tcp : Object::Other);
}

std::optional<Call> TrappedCall::kind() {
  faults::Calls possible = syscall_.calls;
  if (possible == faults::calls(Call::Socket)) {
    const auto type = argument(1) & ~uint64_t{SOCK_NONBLOCK | SOCK_CLOEXEC};
    if ((argument(0) != AF_INET && argument(0) != AF_INET6) || type != SOCK_STREAM) possible = 0;
  } else if (syscall_.path < 0) {
    const Object what = object();
    possible &= what == Object::File     ? faults::kWithPath
                : what == Object::Folder ? faults::calls(Call::Fsync)
                : what == Object::Other  ? 0
                                         : faults::kWithDestination;
  }
  return possible == 0 ? std::nullopt : std::optional(static_cast<Call>(std::countr_zero(possible)));
}

std::string TrappedCall::named_path() {
  std::string name;
  // A page at a time, since the next may not be there.
  for (uint64_t address = argument(syscall_.path); !name.contains('\0'); address = (address / kPage + 1) * kPage) {
    const size_t had = name.size();
    name.resize(had + kPage - (address % kPage));
    if (had > PATH_MAX || !read(address, std::span(name).subspan(had))) return "";
  }
  name.resize(name.find('\0'));
  if (name.empty()) return "";
  if (!name.starts_with('/')) name = target_of(fd() < 0 ? fmt::format("/proc/{}/cwd", thread()) : link()) + "/" + name;
  if (syscall_.flags >= 0 && (argument(syscall_.flags) & O_DIRECTORY) != 0) name += '/';
  return name.contains("/.") || name.contains("//") ? fs::path(name).lexically_normal().string() : name;
}

const std::string& TrappedCall::path() {
  if (!path_) path_ = syscall_.path >= 0 ? named_path() : target_of(link()) + (object() == Object::Folder ? "/" : "");
  return *path_;
}

const std::optional<net::Address>& TrappedCall::destination() {
  if (destination_) return *destination_;
  std::optional<net::Address> address;
  if (syscall_.number == SYS_connect) {
    sockaddr_in6 given{};
    const auto size = std::min<socklen_t>(static_cast<socklen_t>(argument(2)), sizeof given);
    const bool readable = read(argument(1), {reinterpret_cast<char*>(&given), size});
    if (readable && (given.sin6_family == AF_INET ? size >= sizeof(sockaddr_in)
                                                  : given.sin6_family == AF_INET6 && size == sizeof given))
      address.emplace(reinterpret_cast<const sockaddr*>(&given), size);
  } else {
    address = syscall_.calls == faults::calls(Call::Accept) ? net::Address::local_of(descriptor())
                                                            : net::Address::peer_of(descriptor());
  }
  return destination_.emplace(address);
}

bool TrappedCall::read(std::span<const iovec> places, std::span<char> bytes) {
  const iovec own{.iov_base = bytes.data(), .iov_len = bytes.size()};
  const ssize_t count = ::process_vm_readv(thread(), &own, 1, places.data(), places.size(), 0);
  hidden_ = hidden_ || (count < 0 && errno == EPERM);
  return std::cmp_equal(count, bytes.size());
}

bool TrappedCall::write(std::span<const iovec> places, std::string_view bytes) const {
  const iovec own{.iov_base = const_cast<char*>(bytes.data()), .iov_len = bytes.size()};
  return is_waiting() &&
         std::cmp_equal(::process_vm_writev(thread(), &own, 1, places.data(), places.size(), 0), bytes.size());
}

bool TrappedCall::is_waiting() const { return ::ioctl(listener_, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice_.id) == 0; }

void TrappedCall::answer(std::optional<int64_t> result) {
  copy_ = Descriptor();  // First, or the caller's next close() would not be the last.
  if (!std::exchange(answered_, true)) answer_call(listener_, notice_.id, result);
}

}  // namespace mishap::syscalls
