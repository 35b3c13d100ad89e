#pragma once

#include "syscalls/seccomp/trapped_call.hpp"
#include "traffic/firing.hpp"

namespace mishap::syscalls {

/// Whether the call is a read that would wait for data. It can be shortened only once there is some.
bool would_wait(TrappedCall& call);

/// Does part of a read or a write in the caller's place, and answers; or lets it through, with the reason.
void transfer_part(TrappedCall& call, const faults::Portion& portion, traffic::Firing& firing);

}  // namespace mishap::syscalls
