#pragma once

#include <sys/types.h>

#include "base/handle.hpp"

namespace mishap::syscalls {

/// A trapped call fails once nobody is there to answer it. This process sleeps until mishap is done with the filter, or
/// has been killed, and then lets every call through until the last descendant has exited.
class Keeper : Pinned {
 public:
  /// Make it on a thread that has no filter. Throws SetupError.
  explicit Keeper(int listener);

  /// Hands the filter over. Gives the process's id if it has to stay.
  std::optional<pid_t> release();

 private:
  int listener_;
  Descriptor leash_;
  pid_t pid_;
};

}  // namespace mishap::syscalls
