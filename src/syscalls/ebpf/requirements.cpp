#include "syscalls/ebpf/requirements.hpp"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/text.hpp"

namespace mishap::syscalls {
namespace {

bool has_capability(unsigned capability) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> sets{};
  return ::syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets.at(CAP_TO_INDEX(capability)).effective & CAP_TO_MASK(capability)) != 0;
}

utsname running_system() {
  utsname system{};
  ::uname(&system);
  return system;
}

std::pair<int, int> kernel_version() {
  const utsname system = running_system();
  std::string_view release = std::data(system.release);
  const int major = parse_number<int>(take_until(release, '.')).value_or(0);
  return {major, parse_number<int>(release.substr(0, release.find_first_not_of("0123456789"))).value_or(0)};
}

}  // namespace

bool has_fetching_atomics() { return kernel_version() >= std::pair(5, 12); }

bool kprobes_keep_their_results() {
  return read_file("/proc/sys/debug/kprobes-optimization").value_or("").starts_with('0') ||
         read_file("/proc/kallsyms", 256 * kMiB).value_or("").contains(" kprobe_ftrace_handler\n");
}

Result<void> meets_ebpf_requirements() {
  const utsname system = running_system();
  if (std::string_view(std::data(system.machine)) != "x86_64" || kernel_version() < std::pair(5, 8))
    return fail("it needs x86-64 and Linux 5.8 or later");
  if (!has_capability(CAP_SYS_ADMIN) && !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
    return fail("it needs root, or CAP_BPF with CAP_PERFMON; in a container, add --cap-add BPF --cap-add PERFMON");
  if (::access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    return fail("there is no /sys/kernel/btf/vmlinux; it needs a kernel with CONFIG_DEBUG_INFO_BTF");
  return {};
}

}  // namespace mishap::syscalls
