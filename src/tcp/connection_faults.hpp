#pragma once

#include <array>

#include "faults/lineup.hpp"
#include "tcp/chain.hpp"

namespace mishap::tcp {

/// The experiments that match one connection, and the chains of stages that they have put on it.
class ConnectionFaults : Pinned {
 public:
  /// The endpoint and the peer must outlive it.
  ConnectionFaults(traffic::Journal& journal, const faults::Endpoint& endpoint, faults::Peer& peer)
      : journal_(journal), endpoint_(endpoint), peer_(peer) {}
  ~ConnectionFaults() { let_through("the connection ended first"); }

  /// Drops the experiments that have gone, and counts a match for each that is new.
  void follow(const faults::Lineup& lineup, Clock::time_point now);
  /// Starts and ends the faults that have a window. Gives the time of the next such change.
  Clock::time_point keep_time(Clock::time_point now);
  /// Settles those that have not fired.
  void let_through(std::string_view why);

  Chain& chain(faults::Direction direction) { return chains_.at(static_cast<size_t>(direction)); }
  /// A fault has gone that the connection cannot outlive.
  bool must_close() const { return must_close_; }
  /// Whether any experiment matches, whatever its trigger said.
  bool any() const { return !matches_.empty(); }

 private:
  struct Matched : Affliction {
    std::shared_ptr<const faults::LiveExperiment> experiment;
    Clock::time_point from = kNever;
    Clock::time_point until = kNever;
    /// Latency and then the action, downstream; and the same upstream.
    std::array<std::unique_ptr<Stage>, 4> stages;
  };

  std::unique_ptr<Matched> match(faults::LiveExperiment& experiment, Clock::time_point now);
  /// Takes over the places and the data of `previous`, if that is not null.
  void begin(Matched& matched, Matched* previous, Clock::time_point now);
  void end(Matched& matched, std::string_view why);

  traffic::Journal& journal_;
  const faults::Endpoint& endpoint_;
  faults::Peer& peer_;
  std::shared_ptr<const traffic::RequestLine> line_;
  std::vector<std::unique_ptr<Matched>> matches_;
  std::array<Chain, 2> chains_;
  bool must_close_ = false;
};

}  // namespace mishap::tcp
