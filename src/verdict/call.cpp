#include "verdict/call.hpp"

namespace mishap::verdict {
namespace {

using traffic::Attempt;
using Ending = Attempt::Ending;

constexpr size_t kMostShown = 16;
/// A client's leaving is noticed a little after it has moved on.
constexpr Duration kNoticeLag = 20ms;
/// Streams that a client opened together arrive within this of one another.
constexpr Duration kSameBurst = 500us;
/// Timers and clocks may be early by this much.
constexpr Duration kClockSlack = 50ms;
/// After a failure that took this long, trying again at once is no hammering.
constexpr Duration kSlowFailure = 1s;
/// Threads that were started together send their requests within this of one another.
constexpr Duration kSameBatch = 100ms;

/// When the client knew that it had failed.
Clock::time_point failed_at(const Attempt& attempt) { return attempt.status >= 400 ? attempt.answered : attempt.ended; }

bool is_permanent(int status) {
  return contains(std::array{400, 401, 403, 404, 405, 406, 410, 413, 414, 415, 422, 501}, status);
}

Duration wait_sat_out(const Attempt& attempt) {
  if (attempt.fault == nullptr) return 0s;
  const faults::Fault& fault = *attempt.fault;
  if (fault.is<faults::Stall>() && attempt.broken_off) return attempt.ended - *attempt.broken_off;
  // What a slow origin adds is not the fault's wait.
  if (const auto* slow = std::get_if<faults::SlowStart>(&fault.action))
    return std::min(attempt.ended - attempt.answered, slow->wait);
  const auto* timeout = std::get_if<faults::Timeout>(&fault.action);
  const Duration longest = (fault.delay ? fault.delay->at(1) : 0s) + (timeout != nullptr ? timeout->wait : 0s);
  return std::min(attempt.answered - attempt.started, longest);
}

}  // namespace

void Evidence::add(const Evidence& more) {
  retries += more.retries;
  marked_retries += more.marked_retries;
  immediate_retries += more.immediate_retries;
  unbidden_retries += more.unbidden_retries;
  restarts += more.restarts;
  early += more.early;
  permanent += more.permanent;
  if (more.permanent_status != 0) permanent_status = more.permanent_status;
  duplicates += more.duplicates;
}

Call::Call(std::shared_ptr<const traffic::RequestLine> request, bool write, const Attempt& first, Marks marks)
    : timeline{.request = std::move(request)}, is_write(write), marks_(marks) {
  note(first);
}

void Call::note(const Attempt& attempt) {
  if (timeline.attempts.size() == kMostShown) timeline.attempts.pop_back();
  timeline.attempts.push_back(attempt);
  ++timeline.total;
  if (attempts_in_run_++ == 0) run_started_ = attempt.started;
  most_attempts = std::max(most_attempts, attempts_in_run_);
  longest_run = std::max(longest_run, attempt.ended - run_started_);
  if (attempt.experiment && !contains(experiments, attempt.experiment)) experiments.push_back(attempt.experiment);
  longest_wait = std::max(longest_wait, wait_sat_out(attempt));
  processed_ = processed_ || (attempt.origin_status >= 200 && attempt.origin_status < 400);
}

void Call::add(const Attempt& attempt, Marks marks) {
  const Attempt& previous = last();
  // A new connection's handshake is no backing off.
  const Duration gap = attempt.connected.value_or(attempt.started) - failed_at(previous);
  const Duration least = previous.ending == Ending::ClientLeft && previous.status < 400 ? -kNoticeLag
                         : marks.multiplexed && !attempt.connected                      ? kSameBurst
                                                                                        : Duration();
  parallel = parallel || gap < least || attempt.started < previous.started;
  if (!parallel && marks.variant == marks_.variant) weigh_retry(attempt, marks, std::max(gap, Duration()));
  if (marks.variant != marks_.variant) attempts_in_run_ = 0;
  marks_ = marks;
  note(attempt);
}

void Call::weigh_retry(const Attempt& attempt, const Marks& marks, Duration gap) {
  const Attempt& previous = last();
  const Duration waited = std::max<Duration>(attempt.started - failed_at(previous), 0s);
  const bool marked = marks.retry_count.value_or(0) > 0;
  // The SDK says that this is a new call: a layer above it is retrying, or the next test has the same request.
  const bool anew = marks.retry_count == 0;
  const bool restart = anew && marks_.retry_count.value_or(0) > 0;
  const bool early = !restart && previous.retry_after && waited + kClockSlack < *previous.retry_after;
  const bool unkeyed = is_write && (marks.idempotency_key == 0 || marks.idempotency_key != marks_.idempotency_key);

  // An expectation is the user's word that these are retries, so it takes those in doubt too.
  if (!restart) shortest_gap = std::min(shortest_gap.value_or(waited), waited);
  if (early && early_retries++ == 0) early_example = {*previous.retry_after, waited};
  if (unkeyed) {
    ++unkeyed_repeats;
    key_changed = marks.idempotency_key != 0;
  }

  Evidence shown{.retries = 1,
                 .marked_retries = marked ? 1U : 0U,
                 .unbidden_retries = previous.retry_after.value_or(0s) < 1s ? 1U : 0U};
  if (restart) {
    shown.restarts = 1;
    return admit(shown, attempt, gap);
  }
  if (gap < kImmediate && previous.retry_after != 0s && failed_at(previous) - previous.started < kSlowFailure)
    shown.immediate_retries = 1;
  if (early) shown.early = anew ? kProof / 3 : kProof;
  if (is_permanent(previous.status) && previous.experiment && !previous.retry_after && !anew) {
    shown.permanent_status = previous.status;
    shown.permanent = marked ? kProof : kProof / 2;
  }
  if (unkeyed && processed_ && attempt.origin_status != 0) shown.duplicates = 1;
  admit(shown, attempt, gap);
}

void Call::admit(const Evidence& shown, const Attempt& attempt, Duration gap) {
  const bool may_be_another_thread = gap < kSameBatch && shown.marked_retries == 0;
  // A client that retries uses its connection again, or lets go of it. Node's fetch opens a second for its first retry.
  if (may_be_another_thread && attempt.connected && !last().connection.expired()) {
    has_threads_ = has_threads_ || timeline.total > 1;
    return;
  }
  evidence_.add(shown);
  if (!may_be_another_thread) evidence_despite_threads_.add(shown);
}

void Call::note_pace(Duration after_success) {
  constexpr Duration kJitter = 25ms;
  if (timeline.attempts.size() < 2 || evidence().marked_retries > 0) return;
  std::vector<Duration> gaps;
  for (size_t i = 1; i < std::min(timeline.attempts.size(), kMostShown - 1); ++i)
    gaps.push_back(timeline.attempts[i].started - timeline.attempts[i - 1].ended);
  std::ranges::sort(gaps);
  const Duration usual = gaps[gaps.size() / 2];
  polls = polls || std::chrono::abs(usual - after_success) <= kJitter + std::max(usual, after_success) / 3;
}

}  // namespace mishap::verdict
