#pragma once

#include <functional>

#include "async/job.hpp"
#include "async/task.hpp"

namespace mishap::async {

/// Runs tasks that nobody awaits. Destroying the group cancels those that are left.
class TaskGroup : Pinned {
 public:
  TaskGroup() = default;
  ~TaskGroup();

  /// The task starts when the caller next waits. If it throws, it alone ends, with a line on stderr.
  void spawn(Task<> task);

 private:
  Link members_;
};

/// Runs a task to its end on a loop of its own, for a thread that has none. Rethrows what it throws.
void block_on(const std::function<Task<>()>& make_task);

}  // namespace mishap::async
