#include "tcp/relay.hpp"

namespace mishap::tcp {
namespace {

using faults::Direction;
using State = Flow::State;

/// How long a reset waits for the data before it to be delivered.
constexpr Duration kResetPatience = 1s;
/// A core is slow to wake from a long sleep, so such a sleep ends early and is followed by a short one.
constexpr Duration kLongSleep = 4ms;
constexpr Duration kWarmUp = 300us;

Chain* chain_of(ConnectionFaults* faults, Direction direction) {
  return faults != nullptr ? &faults->chain(direction) : nullptr;
}

Task<> end_both(net::Connection& client, net::Connection& origin, bool orderly) {
  Task<> ending_origin = orderly ? origin.close() : origin.reset();
  ending_origin.start();
  co_await (orderly ? client.close() : client.reset());
  co_await ending_origin;
}

}  // namespace

Relay::Relay(net::Connection& client, net::Connection& origin, ConnectionFaults* faults, const Meter* meter)
    : client_(client),
      origin_(origin),
      faults_(faults),
      meter_(meter),
      upstream_(client, origin, chain_of(faults, Direction::Upstream), *this),
      downstream_(origin, client, chain_of(faults, Direction::Downstream), *this) {
  for (net::Connection* side : {&client, &origin}) {
    side->observe(this);
    side->limit_stalls(std::nullopt);  // Whether a peer may stall is between the two of them.
  }
  run();
}

Relay::~Relay() { let_go(); }

void Relay::let_go() {
  client_.observe(nullptr);
  origin_.observe(nullptr);
  upstream_.stop();
  downstream_.stop();
  timer_.reset();
  report(/*ended_only=*/false);
}

Task<> Relay::finish() {
  while (outcome_ == Outcome::NotYet) co_await over_.wait();
  let_go();
  if (outcome_ == Outcome::Reset) {
    co_await async::within(kResetPatience, end_both(client_, origin_, /*orderly=*/false));
    co_return;
  }
  // A fault's close does not wait for ever on a peer that reads nothing.
  if (upstream_.state() != State::Ended || downstream_.state() != State::Ended) {
    for (net::Connection* side : {&client_, &origin_}) side->limit_stalls(net::kStallLimit);
  }
  co_await end_both(client_, origin_, /*orderly=*/true);
}

void Relay::run() {
  if (outcome_ != Outcome::NotYet) return;
  const bool timed = faults_ != nullptr && faults_->any();
  const Clock::time_point now = timed ? Clock::now() : Clock::time_point();
  Clock::time_point next = timed ? faults_->keep_time(now) : kNever;
  next = std::min(next, upstream_.advance(now));
  if (upstream_.state() < State::Close) next = std::min(next, downstream_.advance(now));
  // What this turn did to the connections needs no other turn, unless it broke the way that went first.
  if (upstream_.state() != State::Open || !origin_.broken()) unlink();
  if (meter_ != nullptr) report(/*ended_only=*/true);
  wake_at(next);
  outcome_ = outcome();
  if (outcome_ != Outcome::NotYet) over_.notify();
}

Relay::Outcome Relay::outcome() const {
  const auto either = [&](State state) { return upstream_.state() == state || downstream_.state() == state; };
  if (either(State::Reset)) return Outcome::Reset;
  if (either(State::Close) || (faults_ != nullptr && faults_->must_close())) return Outcome::Close;
  if (!either(State::Open)) return either(State::Broken) ? Outcome::Reset : Outcome::Close;
  // One side is gone. What it had sent goes on, unless the other has stalled: that one may be waiting to be read.
  const Flow& open = upstream_.state() == State::Open ? upstream_ : downstream_;
  return either(State::Broken) && open.is_blocked() ? Outcome::Reset : Outcome::NotYet;
}

void Relay::wake_at(Clock::time_point time) {
  if (time == timer_due_) return;
  timer_due_ = time;
  if (!timer_) {
    timer_ = std::make_unique<async::Watch>(async::Watch::For::Time, -1, [this](bool) {
      timer_due_ = kNever;
      async::Loop::current().ready().push(*this);
    });
  }
  timer_->disable();
  if (time == kNever) return;
  const Duration left = time - Clock::now();
  timer_->enable(left > kLongSleep ? left - kWarmUp : left);
}

void Relay::report(bool ended_only) {
  for (const Direction direction : {Direction::Downstream, Direction::Upstream}) {
    const Flow& flow = direction == Direction::Upstream ? upstream_ : downstream_;
    if (meter_ == nullptr || (ended_only && flow.state() == State::Open)) continue;
    if (!std::exchange(reported_.at(static_cast<size_t>(direction)), true)) (*meter_)(direction, flow.counts());
  }
}

}  // namespace mishap::tcp
