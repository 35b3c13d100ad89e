#include "async/loop.hpp"
#include "proxy/faults/event_stream.hpp"
#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

/// A client that has only stopped sending is still waiting, but its leaving can no longer be seen.
constexpr Duration kHalfClosedStall = 60s;

Task<> sit_out(stream::ClientStream& client) {
  if (co_await async::within(0s, client.departure())) {
    co_await async::sleep(kHalfClosedStall);
  } else {
    co_await client.departure();
  }
}

}  // namespace

Task<> apply(const faults::Stall& stall, Delivery& delivery, Firing& firing) {
  const bool in_events = stall.unit == faults::Stall::Unit::Events;
  std::optional<EventStream> events;
  // Silence from the first byte needs no events to count.
  if (in_events && stall.after > 0) {
    auto stream = EventStream::of(delivery.head());
    if (!stream) co_return co_await delivery.let_through(firing, stream.error());
    events = std::move(*stream);
  }
  if (!co_await delivery.pass_until(events ? events->after(stall.after) : Mark{.count = stall.after}, firing))
    co_return;
  firing.fire_failure("Stalled after " + counted(stall.after, in_events ? "event" : "byte"));
  if (!stall.limit) {
    co_await sit_out(delivery.client());
  } else if (!co_await async::within(*stall.limit, sit_out(delivery.client()))) {
    delivery.client().abort(stream::Failure::closed());
  }
}

}  // namespace mishap::proxy
