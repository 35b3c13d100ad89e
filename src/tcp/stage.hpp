#pragma once

#include <memory>
#include <string>

#include "base/hash.hpp"
#include "faults/plan.hpp"
#include "traffic/firing.hpp"

namespace mishap::tcp {

/// How a stream stops. A Cut is a fault closing the whole connection.
enum class Ending : uint8_t { None, Orderly, Ragged, Reset, Cut };

/// What one read gave, or part of it; or, with no bytes, the end of the stream.
struct Chunk {
  std::shared_ptr<const std::string> storage;
  std::string_view bytes;
  Ending ending = Ending::None;
  /// When it reached the stage that has it.
  Clock::time_point arrived;
};

constexpr Clock::time_point kNever = Clock::time_point::max();

/// What a stage wants done.
struct Step {
  enum class Kind : uint8_t {
    Wait,
    /// For these two, `bytes` says how much of the chunk.
    Pass,
    Discard,
    /// Close the connection once all that has passed is delivered.
    Cut,
    CloseNow,
    ResetNow,
  };
  Kind kind = Kind::Wait;
  size_t bytes = SIZE_MAX;
  Clock::time_point until = kNever;

  static Step wait(Clock::time_point until = kNever) { return {.until = until}; }
  static Step pass(size_t bytes = SIZE_MAX) { return {.kind = Kind::Pass, .bytes = bytes}; }
};

/// One fault on one direction of a connection. It has no clock and does no I/O.
class Stage : Pinned {
 public:
  virtual ~Stage() = default;

  /// `front` is the oldest chunk that waits at this stage. It is null if there is none, or no room for it further on.
  virtual Step step(const Chunk* front, Clock::time_point now) = 0;

  /// Whether it keeps a pipe full of data, as a long line does, instead of pushing back.
  virtual bool is_deep() const { return false; }
  /// Whether the connection cannot carry on without it.
  virtual bool closes_when_removed() const { return false; }
  /// Is told of the stage whose place it takes, and whether data was waiting there.
  virtual void succeed(const Stage& /*previous*/, bool /*waiting*/) {}
};

/// What the stages of one experiment on one connection share.
struct Affliction : Pinned {
  faults::Hit hit;
  std::optional<traffic::Firing> firing;
  Clock::time_point since;
  /// Nothing passes any more, in either direction.
  bool cable_pulled = false;
  /// The directions in which a close is all that waits at the pulled cable.
  int closes_at_cable = 0;

  const faults::Fault& fault() const { return hit.fault(); }
  /// `describe` is called the first time only.
  template <class Describe>
  void fire(const Describe& describe) {
    if (!firing->settled()) firing->fire(describe());
  }
};

// Each gives null if the fault has nothing to do in that direction, which is not Both.

/// The fault's `delay`.
std::unique_ptr<Stage> make_latency(Affliction& affliction, faults::Direction direction);
/// Actions that make data late.
std::unique_ptr<Stage> make_slowing(Affliction& affliction, faults::Direction direction);
/// Actions that lose data, or the connection.
std::unique_ptr<Stage> make_breaking(Affliction& affliction, faults::Direction direction);

inline bool acts_on(const faults::Fault& fault, faults::Direction direction) {
  return fault.direction == direction || fault.direction == faults::Direction::Both;
}

inline Dice dice_for(const Affliction& affliction, faults::Direction direction) {
  return Dice(mix(affliction.hit.draw(faults::LiveExperiment::Draw::Delay), static_cast<uint64_t>(direction)));
}

}  // namespace mishap::tcp
