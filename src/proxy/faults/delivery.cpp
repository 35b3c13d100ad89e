#include "proxy/faults/delivery.hpp"

#include "async/loop.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

using stream::kLongestHold;
using stream::kMostHeld;
using stream::Piece;
using Held = stream::HeldBody::Held;

/// A body that ends this soon after the mark had nothing to cut.
constexpr Duration kEndingGrace = 100ms;

/// How much of `data` lies before the mark, which moves that much nearer.
size_t advance(Mark& mark, std::string_view data) {
  if (mark.events == nullptr) {
    const uint64_t taken = std::min<uint64_t>(mark.count, data.size());
    mark.count -= taken;
    return taken;
  }
  size_t taken = 0;
  for (; mark.count > 0; --mark.count) {
    const auto end = mark.events->next_end(data.substr(taken));
    if (!end) return data.size();
    taken += *end;
  }
  return taken;
}

/// Replaces the piece's data with what it decodes to, which is kept in `storage`. Damage counts as a broken body.
void decode(Piece& piece, const Mark& mark, std::string& storage) {
  if (mark.coding == nullptr) return;
  auto decoded = mark.coding->decode(piece.data, kMostHeld);
  if (!decoded) piece = Piece::failed(stream::Failure::reset());
  piece.data = storage = std::move(decoded).value_or("");
}

}  // namespace

void Delivery::send_head() {
  if (!std::exchange(head_sent_, true)) client_.send_head(head_);
}

void Delivery::finish(const stream::Tail& tail) {
  client_.response_body().finish(tail);
  complete_ = true;
}

void Delivery::end_like(const Piece& last) {
  if (last.failure) {
    client_.abort(*last.failure);
  } else {
    finish(body().tail());
  }
}

Task<> Delivery::pass_on(stream::Source& source) {
  send_head();
  const stream::Pumped pumped = co_await stream::pump(source, client_.response_body());
  if (pumped.failure) client_.abort(*pumped.failure);
  complete_ = pumped.complete;
}

Task<> Delivery::let_through(Firing& firing, std::string why) {
  firing.let_through(why);
  co_await pass_on();
}

Task<Result<std::string_view>> Delivery::hold_content(bool need_whole, Firing& firing) {
  const auto unreadable = [](std::string_view why) { return fail("the response cannot be read: " + std::string(why)); };
  auto coding = http::ContentCoding::of(head_.headers);
  if (!coding) co_return unreadable(coding.error());
  coding_ = std::move(*coding);
  const auto wire = co_await hold(need_whole, firing);
  if (!wire || coding_.is_identity()) co_return wire;
  auto decoded = coding_.decode(*wire, kMostHeld);
  if (!decoded) co_return unreadable(decoded.error());
  if (!memory_.grow(decoded->size())) co_return unreadable(stream::explain(Held::NoMemory, kMostHeld, kLongestHold));
  co_return decoded_ = std::move(*decoded);
}

Task<> Delivery::send_content(std::string_view content) {
  if (!coding_.is_identity()) content = decoded_ = coding_.encode(content, /*last=*/true);
  head_.set_body_size(content.size());
  send_head();
  stream::MemorySource source(content, body().tail().trailers);
  complete_ = (co_await stream::pump(source, client_.response_body())).complete;
}

stream::HeldBody& Delivery::held_body() {
  if (!held_) held_ = std::make_unique<stream::HeldBody>(*source_, budget_);
  source_ = held_.get();
  return *held_;
}

Task<std::string_view> Delivery::peek(size_t count) {
  co_await held_body().hold(count - 1, std::nullopt);
  co_return held_body().held();
}

Task<Result<std::string_view>> Delivery::hold(bool need_whole, Firing& firing) {
  stream::HeldBody& body = held_body();
  firing.note_holding(true);
  const Held held = co_await body.hold(kMostHeld, kLongestHold);
  firing.note_holding(false);
  if (held == Held::Whole || (!need_whole && (held == Held::TooLarge || held == Held::TooSlow))) co_return body.held();
  co_return fail(held == Held::Broken ? "the origin failed"
                                      : "the response was not held: " + stream::explain(held, kMostHeld, kLongestHold));
}

Task<bool> Delivery::pass_until(Mark mark, Firing& firing) {
  send_head();
  const bool known_to_go_on = mark.events == nullptr && head_.body_size > mark.count;
  std::string decoded;
  while (mark.count > 0) {
    Piece piece = co_await body().read();
    decode(piece, mark, decoded);
    const std::string_view before = piece.data.substr(0, advance(mark, piece.data));
    write(mark.coding == nullptr ? before : mark.coding->encode(before, /*last=*/false));
    if (before.size() < piece.data.size()) co_return true;
    if (piece.last) {
      end_short(piece, mark, firing);
      co_return false;
    }
    if (mark.count > 0 && !co_await drained()) co_return false;
  }
  co_return known_to_go_on || (co_await async::within(kEndingGrace, has_more(mark, firing))).value_or(true);
}

Task<bool> Delivery::has_more(Mark mark, Firing& firing) {
  std::string decoded;
  for (;;) {
    Piece piece = co_await body().read();
    decode(piece, mark, decoded);
    if (!piece.data.empty()) co_return true;
    if (piece.last) {
      end_short(piece, mark, firing);
      co_return false;
    }
  }
}

void Delivery::end_short(const Piece& last, Mark mark, Firing& firing) {
  firing.let_through(last.failure             ? "the origin failed"
                     : mark.events != nullptr ? "the stream is too short"
                                              : "the body is too short");
  if (mark.coding != nullptr && !last.failure) write(mark.coding->encode("", /*last=*/true));
  end_like(last);
}

}  // namespace mishap::proxy
