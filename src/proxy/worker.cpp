#include "proxy/worker.hpp"

#include <future>

#include "proxy/accept.hpp"

namespace mishap::proxy {
namespace {

thread_local const Worker* this_threads_worker = nullptr;

/// Enough to accept, read and forward a request whose sender exited without waiting for the answer.
constexpr int kLastTurns = 6;

Task<> stop_when(async::Signal& told) {
  co_await told.wait();
  for (int turn = 0; turn < kLastTurns; ++turn) co_await async::sleep(0s);
  async::Loop::current().stop();
}

}  // namespace

Worker::Worker(Shared& shared) : thread_(&Worker::run, this, std::ref(shared)) {}

void Worker::stop() {
  if (!thread_.joinable()) return;
  mailbox_->post([this] { stop_.notify(); });
  thread_.join();
}

void Worker::call(const std::function<void(Context&)>& work) {
  if (this_threads_worker == this) {
    work(*context_);
    return;
  }
  const auto task = std::make_shared<std::packaged_task<void()>>([&] {
    work(*context_);
    async::Loop::current().run_ready();
  });
  std::future<void> done = task->get_future();
  mailbox_->post([task] { (*task)(); });
  done.get();
}

void Worker::accept_on(const Listener& listener, Serve serve) {
  call([&](Context& context) {
    tasks_->spawn(accept_clients(context, listener.socket.get(), [this, serve = std::move(serve)](Descriptor socket) {
      tasks_->spawn(serve(*context_, std::move(socket)));
      return true;
    }));
  });
}

void Worker::run(Shared& shared) {
  async::Loop loop(mailbox_);
  Context context(shared);
  async::TaskGroup tasks;
  this_threads_worker = this;
  context_ = &context;
  tasks_ = &tasks;
  tasks.spawn(stop_when(stop_));
  loop.run();
}

}  // namespace mishap::proxy
