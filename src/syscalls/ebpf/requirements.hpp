#pragma once

#include "base/error.hpp"

namespace mishap::syscalls {

/// What can be told without loading anything. Fails with what is missing, and how to get it.
Result<void> meets_ebpf_requirements();

/// Whether an atomic add in a program returns the old value.
bool has_fetching_atomics();

/// The kernel soon turns a kprobe that does not go through ftrace into a jump, and from then on silently ignores the
/// result that its program sets.
bool kprobes_keep_their_results();

}  // namespace mishap::syscalls
