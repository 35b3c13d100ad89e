#include <fmt/format.h>

#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

/// An open socket has no length, so a share of it is a share of its first frame.
Task<Result<uint64_t>> first_frame_size(Delivery& delivery) {
  constexpr size_t kLongestFrameHead = 10;
  for (size_t least = 1; least < kLongestFrameHead; ++least) {
    const std::string_view start = co_await delivery.peek(least + 1);
    if (const auto frame = http::websocket_frame(start)) co_return frame->size;
  }
  co_return fail("the origin sent no message");
}

Task<Result<uint64_t>> size_of_whole(Delivery& delivery, Firing& firing) {
  if (const auto size = delivery.head().body_size) co_return *size;
  if (delivery.head().switches_protocols()) co_return co_await first_frame_size(delivery);
  const auto held = co_await delivery.hold(/*need_whole=*/false, firing);
  if (!held) co_return fail(held.error());
  co_return held->size();
}

}  // namespace

Task<> apply(const faults::Drop& drop, Delivery& delivery, Firing& firing) {
  delivery.send_head();
  std::optional<uint64_t> total = delivery.head().body_size;
  if (drop.after.fraction) {
    const Result<uint64_t> size = co_await size_of_whole(delivery, firing);
    if (!size) co_return co_await delivery.let_through(firing, size.error());
    total = *size;
  }
  const uint64_t kept = total ? drop.after.of(*total) : drop.after.bytes;
  if (!co_await delivery.pass_until({.count = kept}, firing)) co_return;
  firing.fire_failure(
      fmt::format("Connection dropped after {}{} bytes", kept, total ? fmt::format(" of {}", *total) : ""));
  delivery.client().abort(stream::Failure::closed());
}

}  // namespace mishap::proxy
