#include "proxy/worker.hpp"

#include "net/socket.hpp"
#include "proxy/client_session.hpp"

namespace mishap::proxy {
namespace {

constexpr Duration kAcceptPause = 50ms;
/// Enough to accept, read and forward a request whose sender exited without waiting for the answer.
constexpr int kLastTurns = 6;

Task<> accept_clients(Context& context, const Listener& listener, async::TaskGroup& clients) {
  async::Signal knock;
  async::Watch readable(async::Watch::For::Reading, listener.socket.get(), [&](bool) { knock.notify(); });
  for (;;) {
    readable.enable();
    co_await knock.wait();
    while (Descriptor socket = net::accept_from(listener.socket.get()))
      clients.spawn(serve_client(context, listener, std::move(socket)));
    if (const int error = errno; error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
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

Worker::Worker(Shared& shared, std::shared_ptr<const faults::Lineup> lineup)
    : thread_(&Worker::run, this, std::ref(shared), std::move(lineup)) {}

Worker::~Worker() {
  mailbox_->post([this] { stop_.notify(); });
  thread_.join();
}

void Worker::run(Shared& shared, std::shared_ptr<const faults::Lineup> lineup) {
  async::Loop loop(mailbox_);
  Context context(shared, std::move(lineup));
  async::TaskGroup tasks;
  tasks.spawn(stop_when(stop_));
  for (const Listener& listener : shared.listeners) tasks.spawn(accept_clients(context, listener, tasks));
  loop.run();
}

}  // namespace mishap::proxy
