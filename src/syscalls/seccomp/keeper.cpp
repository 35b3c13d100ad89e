#include "syscalls/seccomp/keeper.hpp"

#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.hpp"
#include "syscalls/seccomp/filter.hpp"

namespace mishap::syscalls {
namespace {

/// A task that has ended lets go of its filter a moment later.
constexpr int kLooks = 10;
constexpr int kLookMs = 3;
/// For kernels without close_range(): mishap has few descriptors when it forks.
constexpr int kMostInherited = 1024;

[[noreturn]] void keep(int listener, int leash) {
  // It must hold nothing that anyone waits for: not the terminal, a pipe, a port or a folder.
  ::setsid();
  ::prctl(PR_SET_NAME, "mishap-keeper");
  std::ignore = ::chdir("/");
  ::dup2(listener, 0);
  ::dup2(leash, 1);
  if (::syscall(SYS_close_range, 2, ~0U, 0) != 0) {
    for (int fd = 2; fd < kMostInherited; ++fd) ::close(fd);
  }
  char nothing = 0;
  while (::read(1, &nothing, 1) < 0 && errno == EINTR) continue;
  for (pollfd ready{.fd = 0, .events = POLLIN}; (ready.revents & POLLHUP) == 0;) {
    seccomp_notif call{};
    if (::poll(&ready, 1, -1) == 1 && (ready.revents & POLLIN) != 0 && receive_call(0, call))
      answer_call(0, call.id, std::nullopt);
  }
  ::syscall(SYS_exit_group, 0);  // Not even a sanitizer's hook on _exit() may run here.
  std::unreachable();
}

}  // namespace

Keeper::Keeper(int listener) : listener_(listener) {
  Pipe pipe;
  leash_ = std::move(pipe.in);
  pid_ = ::fork();
  if (pid_ < 0) throw SetupError("cannot start a process: " + errno_text(errno));
  if (pid_ == 0) keep(listener, pipe.out.get());
}

std::optional<pid_t> Keeper::release() {
  leash_ = Descriptor();
  for (int look = 0; look < kLooks; ++look) {
    // Orphans that have ended still count until they are reaped.
    while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
    if (!is_deserted(listener_, kLookMs)) continue;
    ::waitpid(pid_, nullptr, 0);
    return std::nullopt;
  }
  return pid_;
}

}  // namespace mishap::syscalls
