#pragma once

#include "process/interceptor.hpp"
#include "syscalls/policy.hpp"
#include "syscalls/seccomp/detour.hpp"

namespace mishap::syscalls {

/// Carries out the policy, and --capture if there is a detour, through seccomp's user notification. It needs no
/// privileges. Throws a SetupError that says what is missing.
std::unique_ptr<process::Interceptor> supervise(Policy policy, std::optional<Detour> detour);

}  // namespace mishap::syscalls
