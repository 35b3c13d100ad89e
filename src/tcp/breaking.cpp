// The faults that lose data, or the connection.

#include "base/overloaded.hpp"
#include "tcp/stage.hpp"

namespace mishap::tcp {
namespace {

using Kind = Step::Kind;

bool has_data(const Chunk* front) { return front != nullptr && front->ending == Ending::None; }

Step pass_or_wait(const Chunk* front, Clock::time_point until = kNever) {
  return front != nullptr ? Step::pass() : Step::wait(until);
}

class Resetter final : public Stage {
 public:
  Resetter(Affliction& affliction, const faults::Reset& reset)
      : affliction_(affliction), reset_(reset), due_(reset.on_data ? kNever : affliction.since + reset.wait) {}

  Step step(const Chunk* front, Clock::time_point now) override {
    if (reset_.on_data && front != nullptr && due_ == kNever) due_ = now + reset_.wait;
    if (now < due_) return reset_.on_data ? Step::wait(due_) : pass_or_wait(front, due_);
    affliction_.fire([] { return "Connection reset"; });
    return {.kind = Kind::ResetNow};
  }

 private:
  Affliction& affliction_;
  const faults::Reset& reset_;
  Clock::time_point due_;
};

/// Swallows data, and passes on a close.
class BlackHole final : public Stage {
 public:
  BlackHole(Affliction& affliction, const faults::Timeout& timeout) : affliction_(affliction), wait_(timeout.wait) {}

  bool closes_when_removed() const override { return true; }

  Step step(const Chunk* front, Clock::time_point now) override {
    affliction_.fire([&] { return wait_ == 0s ? "No answer" : "No answer for " + format_duration(wait_); });
    const Clock::time_point due = wait_ == 0s ? kNever : affliction_.since + wait_;
    if (now >= due) return {.kind = Kind::CloseNow};
    return has_data(front) ? Step{.kind = Kind::Discard} : pass_or_wait(front, due);
  }

 private:
  Affliction& affliction_;
  Duration wait_;
};

class Expiry final : public Stage {
 public:
  Expiry(Affliction& affliction, const faults::Lifetime& lifetime)
      : affliction_(affliction), length_(lifetime.length) {}

  Step step(const Chunk* front, Clock::time_point now) override {
    if (now < affliction_.since + length_) return pass_or_wait(front, affliction_.since + length_);
    affliction_.fire([&] { return "Closed after " + format_duration(length_); });
    return {.kind = Kind::CloseNow};
  }

 private:
  Affliction& affliction_;
  Duration length_;
};

/// Passes up to a number of bytes.
class Limited : public Stage {
 public:
  Limited(Affliction& affliction, uint64_t limit) : affliction_(affliction), limit_(limit) {}

  void succeed(const Stage& previous, bool) override {
    if (const auto* same = dynamic_cast<const Limited*>(&previous)) passed_ = same->passed_;
  }

 protected:
  bool is_spent() const { return passed_ >= limit_; }
  Step pass_within_limit(const Chunk* front) {
    if (!has_data(front)) return pass_or_wait(front);
    const size_t bytes = std::min<uint64_t>(front->bytes.size(), limit_ - passed_);
    passed_ += bytes;
    return Step::pass(bytes);
  }

  Affliction& affliction_;
  uint64_t limit_;
  uint64_t passed_ = 0;
};

class Dropper final : public Limited {
 public:
  using Limited::Limited;

  Step step(const Chunk* front, Clock::time_point) override {
    if (cut_) return Step::wait();
    // With a limit of nothing, it is the first data that is too much.
    if (!is_spent() || (passed_ == 0 && !has_data(front))) return pass_within_limit(front);
    affliction_.fire([&] { return "Closed after " + format_size(passed_); });
    cut_ = true;
    return {.kind = Kind::Cut};
  }

 private:
  bool cut_ = false;
};

/// Once it is pulled nothing arrives, not even a close, and nothing is lost either.
class Cable final : public Limited {
 public:
  Cable(Affliction& affliction, uint64_t limit, Clock::time_point due) : Limited(affliction, limit), due_(due) {}

  Step step(const Chunk* front, Clock::time_point now) override {
    affliction_.cable_pulled = affliction_.cable_pulled || is_spent() || now >= due_;
    if (!affliction_.cable_pulled) return front != nullptr ? pass_within_limit(front) : Step::wait(due_);
    if (front != nullptr) affliction_.fire([] { return "Pulled the cable"; });
    if (front != nullptr && !has_data(front) && !std::exchange(closed_, true)) ++affliction_.closes_at_cable;
    // Once both have closed there is nobody left to fool, and the sockets can go.
    return affliction_.closes_at_cable == 2 ? pass_or_wait(front) : Step::wait();
  }

 private:
  Clock::time_point due_;
  bool closed_ = false;
};

std::unique_ptr<Stage> make_cable(Affliction& affliction, const faults::Stall& stall, faults::Direction direction) {
  const bool timed = stall.unit == faults::Stall::Unit::Nanoseconds;
  const bool counts = !timed && (acts_on(affliction.fault(), direction) || stall.after == 0);
  return std::make_unique<Cable>(affliction, counts ? stall.after : UINT64_MAX,
                                 timed ? affliction.since + Duration(stall.after) : kNever);
}

class Deleter final : public Stage {
 public:
  Deleter(Affliction& affliction, const faults::DeleteData& deletion, Dice dice)
      : affliction_(affliction), deletion_(deletion), dice_(dice) {}

  Step step(const Chunk* front, Clock::time_point) override {
    if (!has_data(front)) return pass_or_wait(front);
    deleted_ = dice_.roll() < deletion_.share + (deleted_ ? deletion_.correlation : 0);
    if (deleted_) affliction_.fire([] { return "Deleted parts of the stream"; });
    return {.kind = deleted_ ? Kind::Discard : Kind::Pass, .bytes = kMostAtOnce};
  }

 private:
  static constexpr size_t kMostAtOnce = 32 * kKiB;

  Affliction& affliction_;
  const faults::DeleteData& deletion_;
  Dice dice_;
  bool deleted_ = false;
};

}  // namespace

std::unique_ptr<Stage> make_breaking(Affliction& affliction, faults::Direction direction) {
  const faults::Fault& fault = affliction.fault();
  if (const auto* stall = std::get_if<faults::Stall>(&fault.action)) return make_cable(affliction, *stall, direction);
  if (!acts_on(fault, direction)) return nullptr;
  using Made = std::unique_ptr<Stage>;
  return std::visit(
      Overloaded{
          [&](const faults::Reset& reset) -> Made { return std::make_unique<Resetter>(affliction, reset); },
          [&](const faults::Timeout& timeout) -> Made { return std::make_unique<BlackHole>(affliction, timeout); },
          [&](const faults::Lifetime& lifetime) -> Made { return std::make_unique<Expiry>(affliction, lifetime); },
          [&](const faults::Drop& drop) -> Made { return std::make_unique<Dropper>(affliction, drop.after.bytes); },
          [&](const faults::DeleteData& deletion) -> Made {
            return std::make_unique<Deleter>(affliction, deletion, dice_for(affliction, direction));
          },
          [](const auto&) { return Made(); },
      },
      fault.action);
}

}  // namespace mishap::tcp
