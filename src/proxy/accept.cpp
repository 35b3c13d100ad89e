#include "proxy/accept.hpp"

#include "net/socket.hpp"

namespace mishap::proxy {
namespace {

/// Few, so that a burst of clients is spread over the workers.
constexpr int kBatch = 4;
constexpr Duration kPause = 50ms;

}  // namespace

Task<> accept_clients(Context& context, int listener, std::function<bool(Descriptor socket)> take) {
  async::Signal knock;
  async::Watch readable(async::Watch::For::Reading, listener, [&](bool) { knock.notify(); });
  for (;;) {
    readable.enable();
    co_await knock.wait();
    int error = 0;
    for (int taken = 0; taken < kBatch && error == 0; ++taken) {
      Descriptor socket = net::accept_from(listener);
      error = socket ? 0 : errno;
      if (socket && context.shared.access.admits(socket.get()) && !take(std::move(socket))) co_return;
    }
    if (error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM) {
      context.shared.journal.note_problem("cannot accept a connection: " + errno_text(error));
      readable.disable();
      co_await async::sleep(kPause);
    }
  }
}

}  // namespace mishap::proxy
