#include "tcp/flow.hpp"

namespace mishap::tcp {
namespace {

/// A read of this size shows a bulk transfer.
constexpr size_t kBulk = 32 * kKiB;

Ending ending_of(const net::Connection& connection) {
  constexpr std::array kEndings{Ending::None, Ending::Orderly, Ending::Ragged, Ending::Reset};
  return kEndings.at(static_cast<size_t>(connection.end()));
}

}  // namespace

Clock::time_point Flow::advance(Clock::time_point now) {
  const bool direct = chain_ == nullptr || chain_->is_idle();
  if (splicer_ && (!direct || to_.broken())) splicer_->stop();
  if (splicer_ && splicer_->done()) splicer_.reset();
  Clock::time_point next = kNever;
  if (direct) {
    pass_directly();
  } else {
    next = pass_through_faults(now);
  }
  if (state_ == State::Open && to_.broken()) state_ = State::Broken;
  if (!splicer_) from_.keep_reading();
  return next;
}

std::string_view Flow::take_input() {
  const std::string_view data = from_.input();
  from_.consume(data.size());
  counts_.received += data.size();
  return data;
}

void Flow::pass_directly() {
  if (!can_send()) return;
  const std::string_view data = take_input();
  if (!data.empty()) send(data);
  if (from_.end() != net::Connection::End::NotYet) {
    finish(ending_of(from_));
  } else if (data.size() >= kBulk && to_.unsent() == 0 && from_.tls() == nullptr && to_.tls() == nullptr) {
    from_.rest();
    splicer_ = Splicer::start(from_, to_, wake_, spliced_);
  }
}

void Flow::feed_chain(Clock::time_point now) {
  if (end_in_chain_ || state_ != State::Open || splicer_ || !chain_->has_room()) return;
  if (const std::string_view data = take_input(); !data.empty()) {
    const auto storage = std::make_shared<const std::string>(data);
    chain_->push({.storage = storage, .bytes = *storage, .arrived = now});
  }
  end_in_chain_ = ending_of(from_) != Ending::None;
  if (end_in_chain_) chain_->push({.ending = ending_of(from_), .arrived = now});
}

Clock::time_point Flow::pass_through_faults(Clock::time_point now) {
  for (;;) {
    feed_chain(now);
    const Step step = chain_->advance(now);
    const bool delivers = can_send() && !chain_->output().empty();
    while (can_send() && !chain_->output().empty()) {
      const Chunk chunk = chain_->output().take();
      if (chunk.ending == Ending::None) {
        send(chunk.bytes);
      } else {
        finish(chunk.ending);
      }
    }
    if (step.kind != Step::Kind::Wait) {
      state_ = step.kind == Step::Kind::ResetNow ? State::Reset : State::Close;
      return kNever;
    }
    const bool unfed = state_ == State::Open && !splicer_ && chain_->has_room() && !end_in_chain_ &&
                       (!from_.input().empty() || ending_of(from_) != Ending::None);
    if (!delivers && !unfed) return step.until;
  }
}

void Flow::send(std::string_view bytes) {
  to_.write_now(bytes);
  if (!to_.broken()) counts_.sent += bytes.size();
}

void Flow::finish(Ending ending) {
  state_ = ending == Ending::Reset ? State::Reset : ending == Ending::Cut ? State::Close : State::Ended;
  if (state_ == State::Ended) to_.end_output(ending == Ending::Ragged);
}

}  // namespace mishap::tcp
