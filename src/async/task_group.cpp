#include "async/task_group.hpp"

#include "async/loop.hpp"
#include "base/file.hpp"

namespace mishap::async {
namespace {

/// A coroutine that owns itself: its frame goes when it ends.
struct Member {
  struct promise_type : Pooled, Link {  // NOLINT(readability-identifier-naming): the language's name.
    promise_type(Link& members, Task<>&) { move_before(members); }
    static Member get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
};

Member run_member([[maybe_unused]] Link& members, Task<> task) {
  co_await Wait(&Loop::current().ready());
  try {
    co_await task;
  } catch (const std::exception& error) {
    write_all(STDERR_FILENO,
              std::string("mishap: closed a connection after an internal error: ") + error.what() + "\n");
  }
}

Task<> then_stop(Task<> task, std::exception_ptr& thrown) {
  try {
    co_await task;
  } catch (...) {
    thrown = std::current_exception();
  }
  Loop::current().stop();
}

}  // namespace

void block_on(const std::function<Task<>()>& make_task) {
  std::exception_ptr thrown;
  Loop loop;
  TaskGroup group;
  group.spawn(then_stop(make_task(), thrown));
  loop.run();
  if (thrown) std::rethrow_exception(thrown);
}

TaskGroup::~TaskGroup() {
  while (members_.linked()) {
    auto& promise = static_cast<Member::promise_type&>(*members_.next());
    std::coroutine_handle<Member::promise_type>::from_promise(promise).destroy();
  }
}

void TaskGroup::spawn(Task<> task) { run_member(members_, std::move(task)); }

}  // namespace mishap::async
