#include "stream/held_body.hpp"

#include "async/loop.hpp"
#include "stream/pump.hpp"

namespace mishap::stream {

Task<HeldBody::Held> HeldBody::hold(size_t limit, std::optional<Duration> patience) {
  if (!patience) co_return co_await read_ahead(limit);
  co_return (co_await async::within(*patience, read_ahead(limit))).value_or(Held::TooSlow);
}

Task<HeldBody::Held> HeldBody::read_ahead(size_t limit) {
  while (!ended_ && held_.size() <= limit) {
    const Piece piece = co_await source_.read();
    keep(piece);
    if (!memory_.grow(piece.data.size())) co_return Held::NoMemory;
  }
  if (failure_) co_return Held::Broken;
  co_return held_.size() > limit ? Held::TooLarge : Held::Whole;
}

void HeldBody::keep(const Piece& piece) {
  if (!forgotten_) held_ += piece.data;
  ended_ = piece.last;
  failure_ = piece.failure;
}

Task<Piece> HeldBody::read() {
  if (position_ < held_.size()) {
    const std::string_view slice = held().substr(position_, kSliceSize);
    position_ += slice.size();
    co_return Piece{.data = slice, .last = position_ == held_.size() && ended_ && !failure_};
  }
  if (ended_) co_return Piece{.last = true, .failure = failure_};
  const Piece piece = co_await source_.read();
  if (!forgotten_ && held_.size() + piece.data.size() > replayable_) {
    forgotten_ = true;
    std::string().swap(held_);
    memory_.release();
  }
  keep(piece);
  position_ = held_.size();
  co_return piece;
}

bool HeldBody::rewind() {
  if (!forgotten_) position_ = 0;
  return !forgotten_;
}

std::string explain(HeldBody::Held held, size_t limit, Duration patience) {
  switch (held) {
    case HeldBody::Held::TooLarge:
      return "it is larger than the limit of " + format_size(limit);
    case HeldBody::Held::TooSlow:
      return "it was not complete after " + format_duration(patience);
    case HeldBody::Held::NoMemory:
      return "the memory for held bodies is used up";
    default:
      return "it broke off";
  }
}

}  // namespace mishap::stream
