#pragma once

#include "tcp/chain.hpp"
#include "tcp/splicer.hpp"

namespace mishap::tcp {

/// The bytes that have come in and gone out in one direction.
struct ByteCounts {
  uint64_t received = 0;
  uint64_t sent = 0;
};

/// One direction of a relay: from one connection, through the faults, to the other.
class Flow : Pinned {
 public:
  enum class State : uint8_t {
    Open,
    /// The sender's close has been passed on.
    Ended,
    /// The receiver takes no more.
    Broken,
    // These two end the whole connection.
    Close,
    Reset,
  };

  /// `wake` is run when there may be more to do. The chain may be null.
  Flow(net::Connection& from, net::Connection& to, Chain* chain, async::Job& wake)
      : from_(from), to_(to), chain_(chain), wake_(wake) {}

  /// Does all that can be done now, and gives the time at which there will be more.
  Clock::time_point advance(Clock::time_point now);

  State state() const { return state_; }
  /// Whether it is held up by its receiver, and not by a fault.
  bool is_blocked() const { return to_.congested() || (splicer_ && splicer_->is_blocked()); }
  ByteCounts counts() const { return {.received = counts_.received + spliced_, .sent = counts_.sent + spliced_}; }
  /// Leaves the sockets to the connections.
  void stop() { splicer_.reset(); }

 private:
  bool can_send() const { return state_ == State::Open && !splicer_ && !to_.congested(); }
  std::string_view take_input();
  void pass_directly();
  Clock::time_point pass_through_faults(Clock::time_point now);
  void feed_chain(Clock::time_point now);
  void send(std::string_view bytes);
  void finish(Ending ending);

  net::Connection& from_;
  net::Connection& to_;
  Chain* chain_;
  async::Job& wake_;
  std::unique_ptr<Splicer> splicer_;
  ByteCounts counts_;
  uint64_t spliced_ = 0;
  State state_ = State::Open;
  bool end_in_chain_ = false;
};

}  // namespace mishap::tcp
