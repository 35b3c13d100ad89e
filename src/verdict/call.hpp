#pragma once

#include "traffic/attempt.hpp"
#include "traffic/event.hpp"

namespace mishap::verdict {

/// A call's attempts, to be shown.
struct Timeline {
  std::shared_ptr<const traffic::RequestLine> request;
  /// The first of them, and the latest one.
  std::vector<traffic::Attempt> attempts;
  uint64_t total = 0;
};

/// What an attempt's request says about itself.
struct Marks {
  std::optional<uint64_t> retry_count;
  uint64_t variant = 0;
  uint64_t idempotency_key = 0;
  bool multiplexed = false;
};

/// What a call's retries show.
struct Evidence {
  /// All of them, and those that an SDK has marked so.
  uint64_t retries = 0;
  uint64_t marked_retries = 0;
  uint64_t immediate_retries = 0;
  /// Retries that no Retry-After had asked for.
  uint64_t unbidden_retries = 0;
  /// Times that an SDK ran out of retries and was called again.
  uint64_t restarts = 0;
  /// These two are weights, against Call::kProof.
  uint64_t early = 0;
  uint64_t permanent = 0;
  int permanent_status = 0;
  /// Repeats of a write without a stable key, after the origin had done the work.
  uint64_t duplicates = 0;

  void add(const Evidence& more);
};

/// One client's attempts at one method, URL and body, from the first failure to a success or to the last try. It keeps
/// tallies, so its size does not depend on their number.
struct Call {
  /// A retry this soon has not backed off.
  static constexpr Duration kImmediate = 20ms;
  /// A wait that is never worth sitting out.
  static constexpr Duration kEndless = 120s;
  /// How much of each kind of evidence it takes to accuse.
  static constexpr uint64_t kProof = 6;

  Call(std::shared_ptr<const traffic::RequestLine> request, bool write, const traffic::Attempt& first, Marks marks);
  void add(const traffic::Attempt& attempt, Marks marks);

  const traffic::Attempt& first() const { return timeline.attempts.front(); }
  const traffic::Attempt& last() const { return timeline.attempts.back(); }
  bool succeeded() const { return !last().failed(); }
  /// After this, the same request is a new call.
  Clock::time_point expiry() const { return last().ended + last().retry_after.value_or(0s) + 60s; }
  /// The client repeats this request that long after a success. If its retries keep the same pace, they are polls.
  void note_pace(Duration after_success);

  /// Of the attempts that can be taken for retries.
  const Evidence& evidence() const { return has_threads_ ? evidence_despite_threads_ : evidence_; }

  Timeline timeline;
  bool is_write;
  /// Those whose faults fired on it.
  std::vector<std::shared_ptr<const faults::LiveExperiment>> experiments;
  /// Another process has had this request succeed since.
  bool succeeded_elsewhere = false;
  /// Its attempts overlap, so they are several calls that cannot be told apart.
  bool parallel = false;
  bool polls = false;

  /// Of the runs of attempts that have the same credentials and variant: the most attempts, and the longest time.
  uint64_t most_attempts = 0;
  Duration longest_run{};

  std::optional<Duration> shortest_gap;
  Duration longest_wait{};

  uint64_t early_retries = 0;
  /// The first of those: what was asked for, and what was waited.
  std::pair<Duration, Duration> early_example;
  /// Repeats of a write without a stable key.
  uint64_t unkeyed_repeats = 0;
  bool key_changed = false;

 private:
  void note(const traffic::Attempt& attempt);
  void weigh_retry(const traffic::Attempt& attempt, const Marks& marks, Duration gap);
  void admit(const Evidence& shown, const traffic::Attempt& attempt, Duration gap);

  Evidence evidence_;
  /// The part that holds even if the client has threads that send the same request.
  Evidence evidence_despite_threads_;
  bool has_threads_ = false;

  Marks marks_;
  uint64_t attempts_in_run_ = 0;
  Clock::time_point run_started_;
  bool processed_ = false;
};

}  // namespace mishap::verdict
