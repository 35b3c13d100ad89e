#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/handle.hpp"

namespace mishap::process {

/// Comes between a command's whole process tree and the kernel.
class Interceptor : Pinned {
 public:
  virtual ~Interceptor() = default;

  /// Calls `command`, perhaps on another thread, and intercepts the processes that it starts. Once only. When this
  /// returns, every fault is counted, and descendants that are left run on without faults. Gives notes for the user.
  virtual std::vector<std::string> run(const std::function<void()>& command) = 0;
};

}  // namespace mishap::process
