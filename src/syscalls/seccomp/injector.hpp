#pragma once

#include <thread>

#include "async/loop.hpp"
#include "async/task_group.hpp"
#include "syscalls/policy.hpp"
#include "syscalls/seccomp/detour.hpp"
#include "syscalls/seccomp/trapped_call.hpp"
#include "traffic/firing.hpp"

namespace mishap::syscalls {

/// Matches trapped calls and carries out their faults. It never waits: a call that has to is held on a second thread.
class Injector : Pinned {
 public:
  /// `detour` may be null.
  Injector(const Policy& policy, const Detour* detour) : policy_(policy), detour_(detour) {}
  /// Lets the calls that are still held go ahead.
  ~Injector();

  void take(std::shared_ptr<TrappedCall> call);

 private:
  /// A call whose fault has been chosen.
  struct Sentence {
    std::shared_ptr<TrappedCall> call;
    const faults::Fault* fault = nullptr;
    Duration delay{};
    std::optional<traffic::Firing> firing;
  };

  bool matches(const faults::Match& match, TrappedCall& call, faults::Call kind) const;
  std::optional<net::Address> destination_of(TrappedCall& call) const;
  std::shared_ptr<Sentence> decide(const std::shared_ptr<TrappedCall>& call, faults::Call kind);
  void hold(std::shared_ptr<Sentence> sentence);
  Task<> wait_and_carry_out(std::shared_ptr<Sentence> sentence);
  void carry_out(Sentence& sentence) const;
  void go_ahead(TrappedCall& call) const;

  const Policy& policy_;
  const Detour* detour_;
  std::vector<faults::LiveExperiment*> candidates_;
  std::shared_ptr<async::Mailbox> mailbox_;
  /// Touched on the second thread only.
  async::TaskGroup* held_ = nullptr;
  std::thread holder_;
};

}  // namespace mishap::syscalls
