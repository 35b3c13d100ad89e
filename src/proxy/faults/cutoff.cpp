#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

Task<> apply(const faults::Cutoff& cutoff, Delivery& delivery, Firing& firing) {
  auto events = EventStream::of(delivery.head());
  if (!events) co_return co_await delivery.let_through(firing, events.error());
  const bool abrupt = cutoff.cut == faults::Cutoff::Cut::Abrupt;
  if (!abrupt && delivery.head().body_size) delivery.head().set_body_size(std::nullopt);
  if (!co_await delivery.pass_until(events->after(cutoff.events), firing)) co_return;
  firing.fire((abrupt ? "Connection dropped after " : "Stream ended after ") + counted(cutoff.events, "event"));
  if (abrupt) {
    delivery.client().abort(stream::Failure::closed());
  } else {
    events->end_cleanly(delivery);
  }
}

}  // namespace mishap::proxy
