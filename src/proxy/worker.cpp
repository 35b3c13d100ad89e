#include "proxy/worker.hpp"

#include <future>

#include "net/socket.hpp"

namespace mishap::proxy {
namespace {

thread_local const Worker* this_threads_worker = nullptr;

/// Few, so that a burst of clients is spread over the workers.
constexpr int kAcceptBatch = 4;
constexpr Duration kAcceptPause = 50ms;
/// Enough to accept, read and forward a request whose sender exited without waiting for the answer.
constexpr int kLastTurns = 6;

Task<> accept_clients(Context& context, const Listener& listener, Worker::Serve serve, async::TaskGroup& clients) {
  async::Signal knock;
  async::Watch readable(async::Watch::For::Reading, listener.socket.get(), [&](bool) { knock.notify(); });
  for (;;) {
    readable.enable();
    co_await knock.wait();
    int error = 0;
    for (int taken = 0; taken < kAcceptBatch && error == 0; ++taken) {
      Descriptor socket = net::accept_from(listener.socket.get());
      error = socket ? 0 : errno;
      if (socket && context.shared.access.admits(socket.get())) clients.spawn(serve(context, std::move(socket)));
    }
    if (error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
      context.shared.journal.note_problem("cannot accept a connection: " + errno_text(error));
      readable.disable();
      co_await async::sleep(kAcceptPause);
    }
  }
}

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
  const auto task = std::make_shared<std::packaged_task<void()>>([&] { work(*context_); });
  std::future<void> done = task->get_future();
  mailbox_->post([task] { (*task)(); });
  done.get();
}

void Worker::accept_on(const Listener& listener, Serve serve) {
  call([&](Context& context) { tasks_->spawn(accept_clients(context, listener, std::move(serve), *tasks_)); });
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
