#include "verdict/findings.hpp"

namespace mishap::verdict {
namespace {

constexpr uint64_t kRunOfRetries = 3;
/// More than any common library makes by default.
constexpr uint64_t kStormRetries = 11;
constexpr uint64_t kStormRestarts = 2;
/// Timers may be early, and a client's leaving is noticed late.
constexpr Duration kSlack = 5ms;

bool has_retries(const Call& call) { return !call.parallel && !call.polls; }

std::string too_early(const Call& call) {
  return fmt::format("was tried again after {} when Retry-After had asked for {}{}",
                     format_duration(call.early_example.second), format_duration(call.early_example.first),
                     call.early_retries > 1 ? fmt::format(" ({} times)", call.early_retries) : "");
}

std::string without_key(const Call& call) {
  return call.key_changed ? "with a new idempotency key" : "with no idempotency key";
}

}  // namespace

std::vector<Finding> find_faults_in(const Call& call) {
  std::vector<Finding> found;
  const auto accuse = [&](std::string_view kind, const std::string& deed, std::string_view remedy) {
    found.push_back({.kind = kind,
                     .message = call.timeline.request->describe() + " " + deed,
                     .remedy = remedy,
                     .evidence = call.timeline});
  };
  if (call.longest_wait >= Call::kEndless)
    accuse("no-timeout", "waited " + format_duration(call.longest_wait) + " for an answer",
           "Set a time limit on the request, and on each read of a stream.");
  if (!has_retries(call)) return found;

  const Evidence& evidence = call.evidence();
  if (evidence.early >= Call::kProof)
    accuse("ignored-retry-after", too_early(call), "Wait at least as long as Retry-After says, or give up.");
  if (evidence.immediate_retries >= kRunOfRetries && 2 * evidence.immediate_retries > evidence.retries)
    accuse("no-backoff", fmt::format("was tried again {} times with no pause", evidence.immediate_retries),
           "Wait between attempts, longer each time, with jitter.");
  // Without a fault, a long run of failures may be a wait for a server to start.
  if (!call.experiments.empty() && evidence.restarts >= kStormRestarts) {
    accuse("retry-storm",
           fmt::format("was tried {} times, in {} rounds of an SDK's own retries", call.timeline.total,
                       evidence.restarts + 1),
           "Retry in one layer only: turn the SDK's retries off, or your own.");
  } else if (!call.experiments.empty() && evidence.unbidden_retries >= kStormRetries) {
    accuse("retry-storm", fmt::format("was tried {} times", call.timeline.total),
           "Limit the attempts to a few, and retry in one layer only.");
  }
  if (evidence.duplicates > 0)
    accuse("duplicate-write", "was sent again " + without_key(call) + " after the origin had processed it",
           "Send the same Idempotency-Key with every attempt, or do not retry.");
  if (evidence.permanent >= Call::kProof)
    accuse("retried-permanent-error", fmt::format("was tried again, unchanged, after a {}", evidence.permanent_status),
           "Retry only what can pass: 408, 429, 5xx and network errors.");
  return found;
}

std::vector<Finding> broken_expectations(const Call& call) {
  std::vector<Finding> found;
  const bool recovered = call.succeeded() || call.succeeded_elsewhere;
  const uint64_t attempts = call.most_attempts;
  const Duration took = has_retries(call) ? call.longest_run : call.first().ended - call.first().started;
  for (const auto& experiment : call.experiments) {
    const std::optional<faults::Expectation>& expect = experiment->definition().expect;
    if (!expect) continue;
    const auto broke = [&](std::string_view key, const std::string& deed) {
      found.push_back({.kind = key,
                       .message = call.timeline.request->describe() + " " + deed,
                       .expected_by = experiment,
                       .evidence = call.timeline});
    };
    if (expect->recovers.value_or(recovered) != recovered)
      broke("recovers",
            recovered ? "succeeded in the end" : "never succeeded, in " + counted(call.timeline.total, "attempt"));
    if (expect->gives_up_within && took > *expect->gives_up_within)
      broke("gives_up_within", fmt::format("went on for {}, past the limit of {}", format_duration(took),
                                           format_duration(*expect->gives_up_within)));
    if (!has_retries(call)) continue;
    if (attempts > expect->max_attempts.value_or(attempts))
      broke("max_attempts", fmt::format("was tried {} times, past the limit of {}", attempts, *expect->max_attempts));
    if (expect->min_backoff && call.shortest_gap && *call.shortest_gap + kSlack < *expect->min_backoff)
      broke("min_backoff", fmt::format("was tried again after {}, sooner than {}", format_duration(*call.shortest_gap),
                                       format_duration(*expect->min_backoff)));
    if (expect->honors_retry_after && call.early_retries > 0) broke("honors_retry_after", too_early(call));
    if (expect->idempotent && call.unkeyed_repeats > 0) broke("idempotent", "was sent again " + without_key(call));
  }
  return found;
}

}  // namespace mishap::verdict
