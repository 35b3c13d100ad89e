#include "syscalls/seccomp/filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <vector>

#include "base/error.hpp"

namespace mishap::syscalls {
namespace {

#ifdef __x86_64__
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

// Newer than some systems' headers: SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (Linux 5.19), and
// SECCOMP_IOCTL_NOTIF_SET_FLAGS with SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP (6.6).
constexpr unsigned long kWaitKillable = 1UL << 5;
constexpr unsigned long kSetFlags = SECCOMP_IOW(4, uint64_t);
constexpr unsigned long kWakeOnSameCore = 1;

std::vector<sock_filter> compile(std::span<const int> numbers) {
  std::vector<sock_filter> program;
  const auto return_if = [&](uint32_t value, uint32_t verdict, bool negated) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, negated, !negated));
    program.push_back(BPF_STMT(BPF_RET | BPF_K, verdict));
  };
  program.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)));
  return_if(kArchitecture, SECCOMP_RET_ALLOW, /*negated=*/true);
  program.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)));
  // What goes through io_uring cannot be trapped. Runtimes fall back to plain calls without it.
  return_if(SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS, /*negated=*/false);
  for (const int number : numbers) return_if(static_cast<uint32_t>(number), SECCOMP_RET_USER_NOTIF, /*negated=*/false);
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return program;
}

std::string explain(int error) {
  if (error == EBUSY)
    return "this process is supervised through seccomp already, as inside another mishap run, and Linux allows only "
           "one supervisor";
  if (error == EINVAL || error == ENOSYS) return "it needs Linux 5.5 or later, with CONFIG_SECCOMP_FILTER";
  return "seccomp() failed: " + errno_text(error) +
         "; in a container, use a profile that allows it, as Docker's default does";
}

}  // namespace

Descriptor install_filter(std::span<const int> numbers) {
  std::vector<sock_filter> program = compile(numbers);
  const sock_fprog header{.len = static_cast<unsigned short>(program.size()), .filter = program.data()};
  const auto install = [&](unsigned long flags) {
    return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                      flags | SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                                      &header));
  };
  // Without the flag, a signal could make a caller repeat a write that has been done for it.
  const auto install_best = [&] {
    const int fd = install(kWaitKillable);
    return fd < 0 && errno == EINVAL ? install(0) : fd;
  };
  int listener = install_best();
  if (listener < 0 && errno == EACCES && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) listener = install_best();
  if (listener < 0) throw SetupError(explain(errno));
  ::ioctl(listener, kSetFlags, kWakeOnSameCore);
  return Descriptor(listener);
}

bool receive_call(int listener, seccomp_notif& call) {
  call = {};
  return ::ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0;
}

void answer_call(int listener, uint64_t id, std::optional<int64_t> result) {
  seccomp_notif_resp response{.id = id};
  if (!result) {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  } else if (*result < 0) {
    response.error = static_cast<int32_t>(*result);
  } else {
    response.val = *result;
  }
  ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

bool is_deserted(int listener, int patience_ms) {
  pollfd hang_up{.fd = listener};
  return ::poll(&hang_up, 1, patience_ms) == 1;
}

}  // namespace mishap::syscalls
