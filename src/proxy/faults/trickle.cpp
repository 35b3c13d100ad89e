#include <fmt/format.h>

#include "async/loop.hpp"
#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

constexpr uint64_t kSlicesPerSecond = 50;
/// Lateness up to this is made up for, so that timers do not add to the total. A longer pause earns no burst.
constexpr Duration kCatchUp = 20ms;

Task<> apply(const faults::Trickle& trickle, Delivery& delivery, Firing& firing) {
  delivery.client().end_after_response();
  delivery.send_head();
  const uint64_t slice_size = std::max<uint64_t>(1, trickle.bytes_per_second / kSlicesPerSecond);
  Clock::time_point due = Clock::now();
  stream::Piece piece;
  while (!piece.last) {
    piece = co_await delivery.body().read();
    const std::string data(piece.data);
    if (!data.empty()) firing.fire(fmt::format("Trickled at {}/s", format_size(trickle.bytes_per_second)));
    for (size_t sent = 0; sent < data.size();) {
      const std::string_view slice = std::string_view(data).substr(sent, slice_size);
      const auto now = Clock::now();
      due = std::max(due, now - kCatchUp) +
            from_seconds(static_cast<double>(slice.size()) / static_cast<double>(trickle.bytes_per_second));
      if (due > now) co_await async::sleep(due - now);
      delivery.write(slice, piece.chunk_left == 0 ? 0 : piece.chunk_left - sent);
      sent += slice.size();
      if (!co_await delivery.drained()) co_return;
    }
  }
  firing.let_through(piece.failure ? "the origin failed" : "the response has no body");
  delivery.end_like(piece);
}

}  // namespace mishap::proxy
