// The faults after which every byte still arrives.

#include <cmath>

#include "base/overloaded.hpp"
#include "tcp/stage.hpp"

namespace mishap::tcp {
namespace {

/// Lets a stream go in portions, each at its own time.
class Scheduled : public Stage {
 public:
  explicit Scheduled(Affliction& affliction) : affliction_(affliction) {}

  Step step(const Chunk* front, Clock::time_point now) final {
    if (front == nullptr) return Step::wait();
    if (!next_) next_ = front->ending == Ending::None ? schedule(*front, now) : Portion{.due = end_due(now)};
    if (next_->due > now) return Step::wait(next_->due);
    return Step::pass(std::exchange(next_, std::nullopt)->bytes);
  }

 protected:
  struct Portion {
    size_t bytes = SIZE_MAX;
    Clock::time_point due;
  };

  virtual Portion schedule(const Chunk& front, Clock::time_point now) = 0;
  virtual Clock::time_point end_due(Clock::time_point now) { return now; }

  Affliction& affliction_;
  std::optional<Portion> next_;
};

/// Each chunk's delay runs from its own arrival, so delays overlap and throughput is kept.
class Latency final : public Scheduled {
 public:
  Latency(Affliction& affliction, Dice dice) : Scheduled(affliction), dice_(dice) {}

  bool is_deep() const override { return true; }
  void succeed(const Stage&, bool waiting) override {
    if (waiting) next_ = Portion{};
  }

 private:
  Portion schedule(const Chunk& front, Clock::time_point) override {
    const Duration delay = affliction_.fault().delay->at(dice_.roll());
    if (delay > 0s && !affliction_.firing->fired()) affliction_.firing->begin_delay(delay);
    return {.due = front.arrived + delay};
  }

  Dice dice_;
};

class Bandwidth final : public Scheduled {
 public:
  Bandwidth(Affliction& affliction, const faults::Trickle& trickle)
      : Scheduled(affliction),
        rate_(trickle.bytes_per_second),
        pace_(trickle.shared ? trickle.shared : std::make_shared<Pace>(rate_)) {}

 private:
  Portion schedule(const Chunk& front, Clock::time_point now) override {
    affliction_.fire(
        [&] { return rate_ == 0 ? "Held the data back" : fmt::format("Trickled at {}/s", format_size(rate_)); });
    if (rate_ == 0) return {.due = kNever};
    const size_t bytes = std::min(front.bytes.size(), pace_->slice_size());
    return {.bytes = bytes, .due = pace_->book(bytes, now)};
  }

  uint64_t rate_;
  std::shared_ptr<Pace> pace_;
};

class Slicer final : public Scheduled {
 public:
  Slicer(Affliction& affliction, const faults::Slice& slice, Dice dice)
      : Scheduled(affliction), slice_(slice), dice_(dice) {}

 private:
  Portion schedule(const Chunk& front, Clock::time_point now) override {
    const auto spread = static_cast<double>(slice_.most - slice_.least + 1);
    const size_t bytes = slice_.least + static_cast<size_t>(spread * dice_.roll());
    const Clock::time_point due = std::max(now, next_free_);
    if (bytes < front.bytes.size() || due > now)
      affliction_.fire([&] { return "Cut into slices of up to " + format_size(slice_.most); });
    // Never no gap at all, so that other connections get their turns.
    next_free_ = due + std::max<Duration>(slice_.gap, 1ns);
    return {.bytes = bytes, .due = due};
  }

  const faults::Slice& slice_;
  Dice dice_;
  Clock::time_point next_free_;
};

/// The stream stops at each lost segment for as long as a sender waits before it sends that again.
class Retransmission final : public Scheduled {
 public:
  Retransmission(Affliction& affliction, const faults::Loss& loss, Dice dice)
      : Scheduled(affliction), share_(loss.share), dice_(dice) {}

 private:
  static constexpr size_t kSegment = 1460;
  /// Linux's least retransmission timeout.
  static constexpr Duration kTimeout = 200ms;

  Portion schedule(const Chunk& front, Clock::time_point now) override {
    const bool lost = std::exchange(next_is_lost_, false) || dice_.roll() < share_;
    if (lost) affliction_.fire([] { return "Stalled at each lost packet"; });
    size_t bytes = kSegment;
    for (; bytes < front.bytes.size(); bytes += kSegment) {
      next_is_lost_ = dice_.roll() < share_;
      if (next_is_lost_) break;
    }
    return {.bytes = bytes, .due = lost ? now + kTimeout : now};
  }

  double share_;
  Dice dice_;
  bool next_is_lost_ = false;
};

class LateClose final : public Scheduled {
 public:
  LateClose(Affliction& affliction, const faults::SlowClose& slow) : Scheduled(affliction), wait_(slow.wait) {}

 private:
  Portion schedule(const Chunk&, Clock::time_point) override { return {}; }
  Clock::time_point end_due(Clock::time_point now) override {
    if (wait_ > 0s) affliction_.fire([&] { return "Passed the close on " + format_duration(wait_) + " late"; });
    return now + wait_;
  }

  Duration wait_;
};

}  // namespace

std::unique_ptr<Stage> make_latency(Affliction& affliction, faults::Direction direction) {
  if (!affliction.fault().delay || !acts_on(affliction.fault(), direction)) return nullptr;
  return std::make_unique<Latency>(affliction, dice_for(affliction, direction));
}

std::unique_ptr<Stage> make_slowing(Affliction& affliction, faults::Direction direction) {
  if (!acts_on(affliction.fault(), direction)) return nullptr;
  using Made = std::unique_ptr<Stage>;
  const Dice dice = dice_for(affliction, direction);
  return std::visit(
      Overloaded{
          [&](const faults::Trickle& trickle) -> Made { return std::make_unique<Bandwidth>(affliction, trickle); },
          [&](const faults::Slice& slice) -> Made { return std::make_unique<Slicer>(affliction, slice, dice); },
          [&](const faults::Loss& loss) -> Made { return std::make_unique<Retransmission>(affliction, loss, dice); },
          [&](const faults::SlowClose& slow) -> Made { return std::make_unique<LateClose>(affliction, slow); },
          [](const auto&) { return Made(); },
      },
      affliction.fault().action);
}

}  // namespace mishap::tcp
