#pragma once

#include <coroutine>

#include "base/handle.hpp"

namespace mishap::async {

/// A place in a circular list, which it leaves when it is destroyed. That is what makes cancelling safe: a destroyed
/// coroutine is no longer in any queue.
class Link : Pinned {
 public:
  Link() = default;
  ~Link() { unlink(); }

  bool linked() const { return next_ != this; }
  Link* next() const { return next_; }
  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }
  void move_before(Link& other) {
    unlink();
    previous_ = other.previous_;
    next_ = &other;
    previous_->next_ = other.previous_ = this;
  }

 private:
  Link* previous_ = this;
  Link* next_ = this;
};

/// Something for the loop to run.
class Job : public Link {
 public:
  virtual void run() = 0;

 protected:
  ~Job() = default;
};

class JobQueue {
 public:
  /// A job that is queued already moves to the back.
  void push(Job& job) { job.move_before(end_); }
  bool empty() const { return !end_.linked(); }
  /// Null if it is empty.
  Job* pop() {
    if (empty()) return nullptr;
    auto* job = static_cast<Job*>(end_.next());
    job->unlink();
    return job;
  }

 private:
  Link end_;
};

/// Awaiting it parks the coroutine in a queue, from which the loop resumes it. With no queue it does not wait.
class [[nodiscard]] Wait final : public Job {
 public:
  explicit Wait(JobQueue* queue) : queue_(queue) {}

  bool await_ready() const { return queue_ == nullptr; }
  void await_suspend(std::coroutine_handle<> waiter) {
    waiter_ = waiter;
    queue_->push(*this);
  }
  static void await_resume() {}
  void run() override { waiter_.resume(); }

 private:
  JobQueue* queue_;
  std::coroutine_handle<> waiter_;
};

}  // namespace mishap::async
