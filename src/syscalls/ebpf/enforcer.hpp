#pragma once

#include "process/interceptor.hpp"
#include "syscalls/policy.hpp"

namespace mishap::syscalls {

struct Enforcer {
  std::unique_ptr<process::Interceptor> interceptor;
  /// "kprobes" or "security hooks".
  std::string_view hooks;
};

/// Loads the eBPF programs that carry out the policy. Throws a SetupError that says what is missing.
Enforcer enforce(Policy policy);

}  // namespace mishap::syscalls
