#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "async/job.hpp"
#include "async/task.hpp"
#include "base/units.hpp"

struct event;
struct event_base;

namespace mishap::async {

/// Calls back while a descriptor is ready, or when a time has passed. It belongs to the thread's loop.
class Watch : Pinned {
 public:
  enum class For : uint8_t { Reading, Writing, Time };
  using Callback = std::function<void(bool timed_out)>;

  Watch(For what, int fd, Callback callback);
  ~Watch();

  /// Does nothing if it is on. For a descriptor, the timeout starts again each time that it is ready.
  void enable(std::optional<Duration> timeout = std::nullopt) {
    if (!enabled_) add(timeout);
  }
  void disable();
  bool enabled() const { return enabled_; }

 private:
  void add(std::optional<Duration> timeout);

  Callback callback_;
  event* event_;
  bool enabled_ = false;
};

/// The way into a loop from other threads. It may outlive the loop, and then drops what it is given.
class Mailbox : Pinned {
 public:
  Mailbox();
  void post(std::function<void()> message);

 private:
  friend class Loop;
  void deliver();

  Descriptor read_end_;
  Descriptor write_end_;
  std::mutex mutex_;
  std::vector<std::function<void()>> messages_;
};

/// One thread's event loop. Coroutines are only ever resumed from its queues, never from inside one another or from a
/// library's callback, so code between two awaits runs undisturbed.
class Loop : Pinned {
 public:
  /// Becomes the loop of the calling thread. Others reach it through `mailbox`.
  explicit Loop(std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>());
  ~Loop();
  static Loop& current() { return *current_; }

  /// Returns after stop().
  void run();
  void stop() { stopped_ = true; }
  /// Runs the jobs that are ready, now. It is for a message from the mailbox, never for a coroutine.
  void run_ready();

  /// Jobs that run as soon as the running one waits.
  JobQueue& ready() { return ready_; }
  /// Jobs that run once every event of this turn has been handled. Writes wait here, so that they go out together.
  JobQueue& end_of_turn() { return end_of_turn_; }
  const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }

 private:
  friend class Watch;

  static inline thread_local Loop* current_ = nullptr;
  event_base* base_;
  JobQueue ready_;
  JobQueue end_of_turn_;
  std::shared_ptr<Mailbox> mailbox_;
  std::optional<Watch> mail_watch_;
  bool stopped_ = false;
};

/// Wakes whoever is waiting for something to change. They must look for themselves whether it has.
class Signal {
 public:
  Wait wait() { return Wait(&waiters_); }
  /// Runs the job at the next notify(), unless it has been queued elsewhere by then.
  void then(Job& job) { waiters_.push(job); }
  void notify() {
    while (Job* waiter = waiters_.pop()) Loop::current().ready().push(*waiter);
  }

 private:
  JobQueue waiters_;
};

/// A job that calls a function.
class Call final : public Job {
 public:
  explicit Call(std::function<void()> function) : function_(std::move(function)) {}
  void run() override { function_(); }

 private:
  std::function<void()> function_;
};

inline Wait end_of_turn() { return Wait(&Loop::current().end_of_turn()); }

/// Always lets the loop take a turn, even for no time.
Task<> sleep(Duration duration);

template <class T>
Until<T> within(Duration limit, Task<T> work) {
  return until(std::move(work), sleep(limit));
}

}  // namespace mishap::async
