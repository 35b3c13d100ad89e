#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "async/loop.hpp"
#include "async/task_group.hpp"
#include "proxy/context.hpp"

namespace mishap::proxy {

/// A thread with an event loop and a context. A connection stays with the worker that took it.
class Worker : Pinned {
 public:
  explicit Worker(Shared& shared);
  ~Worker() { stop(); }
  /// Ends whatever is still open without waiting for it. Every fault is settled and counted when this returns.
  void stop();

  /// Runs `work` on the worker's thread, and waits for it and for whatever it wakes. It may be that thread that calls.
  void call(const std::function<void(Context& context)>& work);

  /// Has the worker accept on a listener, which others may share, and give each connection to `serve`.
  using Serve = std::function<Task<>(Context& context, Descriptor socket)>;
  void accept_on(const Listener& listener, Serve serve);

  /// Runs a task on the worker until it stops.
  void spawn(Task<> task) {
    call([&](Context&) { tasks_->spawn(std::move(task)); });
  }

 private:
  void run(Shared& shared);

  std::shared_ptr<async::Mailbox> mailbox_ = std::make_shared<async::Mailbox>();
  // These three are touched on the worker's thread only.
  async::Signal stop_;
  Context* context_ = nullptr;
  async::TaskGroup* tasks_ = nullptr;
  std::thread thread_;
};

}  // namespace mishap::proxy
