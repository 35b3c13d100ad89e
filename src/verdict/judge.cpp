#include "verdict/judge.hpp"

#include "traffic/record.hpp"
#include "verdict/request_traits.hpp"

namespace mishap::verdict {
namespace {

using traffic::Attempt;

constexpr size_t kMostOpenCalls = 10'000;
constexpr size_t kMostClientsOfOneCall = 64;
constexpr size_t kMostFindings = 500;
constexpr size_t kMostTroubledShown = 200;
constexpr size_t kMostCleanShown = 100;

struct Nobody final : faults::Peer {
  faults::AppNames app_names() override { return nullptr; }
};

uint64_t identity_of(uint64_t key, const traffic::Record& record) {
  const traffic::CapturedBody& body = record.request_body;
  // One whose body was never read cannot be told from another, so it is taken to be like none.
  return body.ended ? mix(mix(key, body.size), identity_of_body(body.bytes)) : mix(key, ~record.number());
}

Marks marks_of(const http::Request& request, const traffic::Record& record, bool write) {
  return {.retry_count = retry_count_of(request.headers),
          .variant = variant_of(request.headers),
          .idempotency_key = write ? idempotency_key_of(request, record.request_body.bytes) : 0,
          .multiplexed = request.version == http::Version::Http2};
}

}  // namespace

void Judge::Ledger::enter(Call call, std::optional<Duration> pace_before, std::optional<Duration> pace_after) {
  for (const std::optional<Duration>& pace : {pace_before, pace_after}) {
    if (pace) call.note_pace(*pace);
  }
  for (const auto judge : {find_faults_in, broken_expectations}) {
    for (Finding& finding : judge(call)) {
      const traffic::RequestLine& line = *call.timeline.request;
      const std::string about =
          findings.size() < kMostFindings ? line.method() + line.origin().url() + http::fold_ids(line.path()) : "";
      const std::string key =
          fmt::format("{} {} {}", finding.kind,
                      fmt::ptr(finding.expected_by ? &finding.expected_by->definition() : nullptr), about);
      if (const auto [known, is_new] = findings.try_emplace(key, std::move(finding)); !is_new) ++known->second.calls;
    }
  }
  if (troubled.size() < kMostTroubledShown) troubled.push_back(std::move(call.timeline));
}

Judge::Pace& Judge::pace_of(uint64_t key) {
  Pace& pace = paces_[key % kSlots];
  if (pace.key != key) pace = {.key = key};
  return pace;
}

std::optional<Duration> Judge::known_pace(uint64_t key) const {
  const Pace& pace = paces_[key % kSlots];
  return pace.key == key ? pace.gap : std::nullopt;
}

void Judge::close(OpenCalls::iterator open) {
  const auto siblings = by_identity_.find(open->identity);
  std::erase(siblings->second, open);
  if (siblings->second.empty()) by_identity_.erase(siblings);
  --awaited_.at(open->key % kSlots);
  ledger_.enter(std::move(open->call), open->pace_before, known_pace(open->key));
  open_.erase(open);
}

Judge::OpenCalls::iterator Judge::find(uint64_t identity, const Attempt& attempt) {
  const auto siblings = by_identity_.find(identity);
  if (siblings == by_identity_.end()) return open_.end();
  auto own = open_.end();
  for (const auto open : siblings->second) {
    if (open->call.first().client == attempt.client) own = open;
    if (!attempt.failed() && attempt.ended > open->call.last().ended) open->call.succeeded_elsewhere = true;
  }
  if (own == open_.end()) {
    if (siblings->second.size() == kMostClientsOfOneCall) close(siblings->second.front());
    return own;
  }
  const bool overlaps = attempt.connected.value_or(attempt.started) < own->call.last().answered;
  if (overlaps || (!own->call.succeeded() && attempt.started <= own->call.expiry())) return own;
  close(own);
  return open_.end();
}

void Judge::take(uint64_t key, const http::Request& request, const http::Origin& origin,
                 const traffic::Record& record) {
  const Attempt& attempt = record.attempt;
  const bool troubled = attempt.failed() || attempt.experiment;
  const bool concerns_a_call = troubled || awaits(key);
  const uint64_t identity = concerns_a_call ? identity_of(key, record) : 0;

  const std::scoped_lock lock(mutex_);
  Pace& pace = pace_of(key);
  if (pace.succeeded) pace.gap = attempt.started - *pace.succeeded;
  pace.succeeded = attempt.failed() ? std::nullopt : std::optional(attempt.ended);

  if (const auto open = concerns_a_call ? find(identity, attempt) : open_.end(); open != open_.end()) {
    open->call.add(attempt, open->call.parallel ? Marks() : marks_of(request, record, open->call.is_write));
    open_.splice(open_.end(), open_, open);
    return;
  }
  if (!troubled && ledger_.clean.size() == kMostCleanShown) return;
  Nobody nobody;
  faults::Subject subject(request, origin, nobody);
  auto line = std::make_shared<const traffic::RequestLine>(attempt.number, subject);
  if (!troubled) {
    ledger_.clean.push_back({.request = std::move(line), .attempts = {attempt}, .total = 1});
    return;
  }
  if (record.request_body.is_whole()) std::ignore = subject.set_body(record.request_body.bytes);
  const bool write = is_write(subject);
  open_.push_back({.call = Call(std::move(line), write, attempt, marks_of(request, record, write)),
                   .key = key,
                   .identity = identity,
                   .pace_before = pace.gap});
  by_identity_[identity].push_back(std::prev(open_.end()));
  ++awaited_.at(key % kSlots);
  while (open_.size() > kMostOpenCalls || open_.front().call.expiry() < attempt.started) close(open_.begin());
}

Judgement Judge::judgement() const {
  std::unique_lock lock(mutex_);
  Ledger ledger = ledger_;
  for (const Open& open : open_) ledger.enter(open.call, open.pace_before, known_pace(open.key));
  lock.unlock();

  Judgement judgement{.calls = std::move(ledger.troubled)};
  std::ranges::move(ledger.clean, std::back_inserter(judgement.calls));
  for (auto& [key, finding] : ledger.findings)
    (finding.expected_by ? judgement.broken_expectations : judgement.findings).push_back(std::move(finding));
  std::ranges::sort(judgement.calls, {}, [](const Timeline& call) { return call.request->number(); });
  for (auto* findings : {&judgement.findings, &judgement.broken_expectations})
    std::ranges::sort(*findings, {}, [](const Finding& finding) {
      return std::pair(finding.evidence.request->number(), finding.kind);
    });
  return judgement;
}

void Judge::clear() {
  const std::scoped_lock lock(mutex_);
  open_.clear();
  by_identity_.clear();
  ledger_ = {};
  for (std::atomic<uint32_t>& count : awaited_) count = 0;
}

}  // namespace mishap::verdict
