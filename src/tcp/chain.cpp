#include "tcp/chain.hpp"

#include <atomic>

namespace mishap::tcp {
namespace {

constexpr size_t kShallow = 64 * kKiB;
/// Enough for 160 MB/s over 200 ms.
constexpr size_t kDeep = 32 * kMiB;
constexpr size_t kAllQueues = 256 * kMiB;
/// What a chunk costs besides its bytes, so that a stream of tiny ones is bounded too.
constexpr size_t kOverhead = 160;

std::atomic<size_t> weight_of_all = 0;

}  // namespace

ChunkQueue& ChunkQueue::operator=(ChunkQueue&& other) noexcept {
  clear();
  append(other);
  return *this;
}

void ChunkQueue::clear() {
  weight_of_all.fetch_sub(std::exchange(weight_, 0), std::memory_order_relaxed);
  chunks_.clear();
}

void ChunkQueue::push(Chunk chunk) {
  const size_t weight = chunk.bytes.size() + kOverhead;
  weight_ += weight;
  weight_of_all.fetch_add(weight, std::memory_order_relaxed);
  chunks_.push_back(std::move(chunk));
}

Chunk ChunkQueue::take(size_t bytes) {
  Chunk taken = chunks_.front();
  taken.bytes = taken.bytes.substr(0, bytes);
  chunks_.front().bytes.remove_prefix(taken.bytes.size());
  const bool whole = chunks_.front().bytes.empty();
  if (whole) chunks_.pop_front();
  const size_t weight = taken.bytes.size() + (whole ? kOverhead : 0);
  weight_ -= weight;
  weight_of_all.fetch_sub(weight, std::memory_order_relaxed);
  return taken;
}

void ChunkQueue::append(ChunkQueue& later) {
  chunks_.splice(chunks_.end(), later.chunks_);
  weight_ += std::exchange(later.weight_, 0);
}

bool ChunkQueue::has_room(bool deep) const {
  return weight_ < kShallow || (deep && weight_ < kDeep && weight_of_all.load(std::memory_order_relaxed) < kAllQueues);
}

void Chain::replace(const Stage& previous, Stage& next) {
  Slot& slot = *std::ranges::find(slots_, &previous, &Slot::stage);
  next.succeed(previous, !slot.waiting.empty());
  slot.stage = &next;
}

void Chain::remove(const Stage& stage) {
  const auto slot = std::ranges::find(slots_, &stage, &Slot::stage);
  queue_at(static_cast<size_t>(slot - slots_.begin()) + 1).append(slot->waiting);
  slots_.erase(slot);
}

bool Chain::has_room_at(size_t position) const {
  if (position == slots_.size()) return output_.has_room(/*deep=*/false);
  return slots_[position].waiting.has_room(slots_[position].stage->is_deep());
}

Step Chain::run(size_t position, Clock::time_point now, bool& moved) {
  Slot& slot = slots_[position];
  for (;;) {
    const bool offered = !slot.waiting.empty() && has_room_at(position + 1);
    const Step step = slot.stage->step(offered ? &slot.waiting.front() : nullptr, now);
    if (step.kind == Step::Kind::Pass) {
      Chunk chunk = slot.waiting.take(step.bytes);
      chunk.arrived = now;
      queue_at(position + 1).push(std::move(chunk));
    } else if (step.kind == Step::Kind::Discard) {
      slot.waiting.take(step.bytes);
    } else if (step.kind == Step::Kind::Cut) {
      queue_at(position + 1).push({.ending = Ending::Cut, .arrived = now});
    } else {
      return step;
    }
    moved = true;
  }
}

Step Chain::advance(Clock::time_point now) {
  for (;;) {
    bool moved = false;
    Clock::time_point until = kNever;
    for (size_t position = 0; position < slots_.size(); ++position) {
      const Step step = run(position, now, moved);
      if (step.kind != Step::Kind::Wait) return step;
      until = std::min(until, step.until);
    }
    // A later stage may have made room for an earlier one.
    if (!moved) return Step::wait(until);
  }
}

}  // namespace mishap::tcp
