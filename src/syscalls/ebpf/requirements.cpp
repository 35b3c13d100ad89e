#include "syscalls/ebpf/requirements.hpp"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.hpp"

namespace mishap::syscalls {
namespace {

bool has_capability(unsigned capability) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> sets{};
  return ::syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets.at(CAP_TO_INDEX(capability)).effective & CAP_TO_MASK(capability)) != 0;
}

}  // namespace

Result<void> meets_ebpf_requirements() {
  utsname system{};
  ::uname(&system);
  std::string_view release = std::data(system.release);
  const int major = parse_number<int>(take_until(release, '.')).value_or(0);
  const int minor = parse_number<int>(release.substr(0, release.find_first_not_of("0123456789"))).value_or(0);
  if (std::string_view(std::data(system.machine)) != "x86_64" || std::pair(major, minor) < std::pair(5, 8))
    return fail("it needs x86-64 and Linux 5.8 or later");
  if (!has_capability(CAP_SYS_ADMIN) && !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
    return fail("it needs root, or CAP_BPF with CAP_PERFMON; in a container, add --cap-add BPF --cap-add PERFMON");
  if (::access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    return fail("there is no /sys/kernel/btf/vmlinux; it needs a kernel with CONFIG_DEBUG_INFO_BTF");
  return {};
}

}  // namespace mishap::syscalls
