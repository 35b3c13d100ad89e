#include "stream/paced_source.hpp"

#include "async/loop.hpp"

namespace mishap::stream {

Task<bool> PacedSource::has_data() {
  while (piece_.data.empty() && !piece_.last) {
    piece_ = co_await source_.read();
    piece_.data = bytes_ = piece_.data;
  }
  co_return !piece_.data.empty();
}

Task<Piece> PacedSource::read() {
  if (!co_await has_data()) co_return piece_;
  Piece slice{.data = piece_.data.substr(0, pace_.slice_size()), .chunk_left = piece_.chunk_left};
  const auto now = Clock::now();
  if (const auto due = pace_.book(slice.data.size(), now); due > now) co_await async::sleep(due - now);
  piece_.data.remove_prefix(slice.data.size());
  if (piece_.chunk_left != 0) piece_.chunk_left -= slice.data.size();
  slice.last = piece_.last && piece_.data.empty();
  co_return slice;
}

}  // namespace mishap::stream
