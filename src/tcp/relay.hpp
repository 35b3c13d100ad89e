#pragma once

#include "tcp/connection_faults.hpp"
#include "tcp/flow.hpp"

namespace mishap::tcp {

/// Passes bytes both ways until both sides have ended. A half-close stays a half-close, and a reset a reset.
class Relay final : async::Job {
 public:
  /// Is told of each direction's bytes, once, when that direction has ended.
  using Meter = std::function<void(faults::Direction direction, ByteCounts counts)>;

  /// Either may be null; both must outlive it.
  Relay(net::Connection& client, net::Connection& origin, ConnectionFaults* faults = nullptr,
        const Meter* meter = nullptr);
  ~Relay();

  /// Ends once both connections are fit to be destroyed.
  Task<> finish();
  /// Call it when the faults have changed.
  void reconsider() { run(); }

 private:
  enum class Outcome : uint8_t { NotYet, Close, Reset };

  void run() override;
  Outcome outcome() const;
  void wake_at(Clock::time_point time);
  void report(bool ended_only);
  void let_go();

  net::Connection& client_;
  net::Connection& origin_;
  ConnectionFaults* faults_;
  const Meter* meter_;
  Flow upstream_;
  Flow downstream_;
  std::unique_ptr<async::Watch> timer_;
  Clock::time_point timer_due_ = kNever;
  async::Signal over_;
  Outcome outcome_ = Outcome::NotYet;
  std::array<bool, 2> reported_{};
};

}  // namespace mishap::tcp
