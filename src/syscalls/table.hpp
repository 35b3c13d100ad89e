#pragma once

#include "faults/syscall.hpp"

namespace mishap::syscalls {

/// One of the kernel's system calls, and where its arguments are. -1 means that it has no such argument.
struct Syscall {
  /// Where the data of a read or a write is: in argument 1, and for the first two its size in argument 2.
  enum class Data : uint8_t { Elsewhere, Flat, Vector, Message };

  int number;
  std::string_view name;
  /// What it can be. For a read or a write the descriptor decides.
  faults::Calls calls;
  /// The descriptor; for a path, the folder that it is relative to.
  int descriptor = 0;
  int path = -1;
  Data data = Data::Elsewhere;
  int offset = -1;
  int flags = -1;
};

std::span<const Syscall> all_syscalls();

}  // namespace mishap::syscalls
