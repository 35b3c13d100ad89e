#pragma once

#include <optional>
#include <span>

#include "base/handle.hpp"

struct seccomp_notif;

namespace mishap::syscalls {

/// Traps those system calls on the calling thread and in whatever it starts, and gives the descriptor on which they are
/// reported. Throws a SetupError that says what is missing.
Descriptor install_filter(std::span<const int> numbers);

// These three are safe after a fork.

/// False if the caller has gone in the meantime.
bool receive_call(int listener, seccomp_notif& call);
/// `result` is negative for an error. Without one, the kernel carries the call out.
void answer_call(int listener, uint64_t id, std::optional<int64_t> result);
/// Whether no process has the filter any more, waiting that long for it.
bool is_deserted(int listener, int patience_ms);

}  // namespace mishap::syscalls
