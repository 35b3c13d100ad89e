#pragma once

#include <list>
#include <map>
#include <mutex>

#include "verdict/findings.hpp"

namespace mishap::verdict {

struct Judgement {
  std::vector<Finding> findings;
  std::vector<Finding> broken_expectations;
  /// The first calls that met a failure, and the first that met none, in the order in which they began.
  std::vector<Timeline> calls;
};

/// Groups exchanges into calls and their attempts, and judges each call. Its memory is bounded, and the time for an
/// exchange constant. Safe to share between threads.
class Judge final : public traffic::Referee, Pinned {
 public:
  bool awaits(uint64_t key) const override {
    return awaited_[key % awaited_.size()].load(std::memory_order_relaxed) != 0;
  }
  void take(uint64_t key, const http::Request& request, const http::Origin& origin,
            const traffic::Record& record) override;

  /// As if no more requests were to come.
  Judgement judgement() const;
  void clear();

 private:
  /// A call that later requests may still add to, or show to be polling.
  struct Open {
    Call call;
    uint64_t key;
    uint64_t identity;
    std::optional<Duration> pace_before;
  };
  using OpenCalls = std::list<Open>;

  /// How soon a request was last repeated after it had succeeded. Keys that collide push each other out.
  struct Pace {
    uint64_t key = 0;
    std::optional<Clock::time_point> succeeded;
    std::optional<Duration> gap;
  };

  /// What is kept of the calls that are over.
  struct Ledger {
    std::map<std::string, Finding> findings;
    std::vector<Timeline> troubled;
    std::vector<Timeline> clean;

    void enter(Call call, std::optional<Duration> pace_before, std::optional<Duration> pace_after);
  };

  Pace& pace_of(uint64_t key);
  std::optional<Duration> known_pace(uint64_t key) const;
  /// The client's open call with that identity. It closes those that are over.
  OpenCalls::iterator find(uint64_t identity, const traffic::Attempt& attempt);
  void close(OpenCalls::iterator open);

  static constexpr size_t kSlots = 4096;
  std::array<std::atomic<uint32_t>, kSlots> awaited_{};
  mutable std::mutex mutex_;
  std::vector<Pace> paces_{kSlots};
  /// The one that was added to longest ago is first.
  OpenCalls open_;
  std::unordered_map<uint64_t, std::vector<OpenCalls::iterator>> by_identity_;
  Ledger ledger_;
};

}  // namespace mishap::verdict
