#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/pool.hpp"

namespace mishap::async {

namespace detail {

struct PromiseBase : Pooled {
  struct ResumeAwaiter : std::suspend_always {
    template <class Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> finished) const noexcept {
      return finished.promise().awaiter;
    }
  };

  static std::suspend_always initial_suspend() { return {}; }
  static ResumeAwaiter final_suspend() noexcept { return {}; }
  void unhandled_exception() { exception = std::current_exception(); }

  /// Set only once the task has suspended. One that ends at once returns to its caller like a function, so a long run
  /// of such tasks needs no tail calls to keep the stack flat.
  std::coroutine_handle<> awaiter = std::noop_coroutine();
  std::exception_ptr exception;
  bool started = false;
};

template <class T>
struct Promise : PromiseBase {
  void return_value(T returned) { value.emplace(std::move(returned)); }
  T take() { return std::move(*value); }  // NOLINT(bugprone-unchecked-optional-access): the task has returned.
  std::optional<T> value;
};

template <>
struct Promise<void> : PromiseBase {
  static void return_void() {}
  static void take() {}
};

}  // namespace detail

/// A coroutine that starts when it is awaited. Destroying it cancels it, wherever it is waiting: the destructors of
/// its locals run, and nothing else of it does.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Promise<T> {  // NOLINT(readability-identifier-naming): the language's name.
    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
  };

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    cancel();
    frame_ = std::exchange(other.frame_, nullptr);
    return *this;
  }
  ~Task() { cancel(); }

  /// Runs it up to its first wait, after which it goes on beside the caller. It may be awaited later.
  void start() {
    if (!std::exchange(frame_.promise().started, true)) frame_.resume();
  }
  bool done() const { return frame_.done(); }
  void cancel() {
    if (frame_) std::exchange(frame_, nullptr).destroy();
  }

  bool await_ready() {
    start();
    return done();
  }
  void await_suspend(std::coroutine_handle<> awaiter) { frame_.promise().awaiter = awaiter; }
  T await_resume() {
    if (frame_.promise().exception) std::rethrow_exception(frame_.promise().exception);
    return frame_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

/// Awaits `work` until `interruption` ends first, and then cancels whichever is left. It gives the work's result in
/// an optional, or for a Task<void> whether it finished.
template <class T>
class [[nodiscard]] Until {
 public:
  Until(Task<T> work, Task<> interruption) : work_(std::move(work)), interruption_(std::move(interruption)) {}

  bool await_ready() { return work_.await_ready() || interruption_.await_ready(); }
  void await_suspend(std::coroutine_handle<> awaiter) {
    work_.await_suspend(awaiter);
    interruption_.await_suspend(awaiter);
  }
  auto await_resume() {
    Task<T> work = std::move(work_);
    Task<> interruption = std::move(interruption_);
    const bool finished = work.done();
    if (!finished) interruption.await_resume();
    if constexpr (std::is_void_v<T>) {
      if (finished) work.await_resume();
      return finished;
    } else {
      return finished ? std::optional<T>(work.await_resume()) : std::nullopt;
    }
  }

 private:
  Task<T> work_;
  Task<> interruption_;
};

template <class T>
Until<T> until(Task<T> work, Task<> interruption) {
  return {std::move(work), std::move(interruption)};
}

/// Waits until it is cancelled.
inline std::suspend_always forever() { return {}; }

}  // namespace mishap::async

namespace mishap {
using async::Task;
}
