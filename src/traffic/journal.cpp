#include "traffic/journal.hpp"

#include "base/hash.hpp"
#include "http/redact.hpp"

namespace mishap::traffic {
namespace {

constexpr size_t kMostDistinct = 1000;

void tally(std::map<std::string, uint64_t>& counts, const std::string& key, const char* overflow_key) {
  ++counts[counts.size() < kMostDistinct || counts.contains(key) ? key : overflow_key];
}

}  // namespace

void Journal::note_request(uint64_t number, const faults::Subject& subject, bool matched) {
  if (!sampling_unmatched_.load(std::memory_order_relaxed)) return;
  const std::hash<std::string_view> hash;
  const uint64_t key = mix(mix(hash(subject.path()), hash(subject.origin().host)),
                           hash(subject.request().method) + subject.origin().port);
  const std::scoped_lock lock(mutex_);
  if (matched || unmatched_keys_.size() == kMostDistinct) {
    sampling_unmatched_ = false;
  } else if (unmatched_keys_.insert(key).second) {
    seen_.unmatched.emplace_back(number, subject);
  }
}

void Journal::record(Event event) {
  if (watcher_ != nullptr) watcher_->on_event(event);
  const std::scoped_lock lock(mutex_);
  event.sequence = ++sequence_;
  std::deque<Event>* events = event.fired ? &seen_.fired : &seen_.let_through;
  if (keeps_ == Keeps::LogOfEachScenario) {
    const auto log = logs_.find(&event.experiment->scenario());
    if (log == logs_.end()) return;  // The scenario has been reset since the request came.
    events = &log->second;
  }
  if (events->size() == kEventsKept) {
    events->pop_front();
    if (events == &seen_.fired) ++seen_.fired_dropped;
  }
  events->push_back(std::move(event));
}

void Journal::keep_logs_of(const std::vector<std::shared_ptr<faults::LiveScenario>>& scenarios) {
  decltype(logs_) kept;
  const std::scoped_lock lock(mutex_);
  for (const auto& scenario : scenarios) kept[scenario.get()].swap(logs_[scenario.get()]);
  logs_.swap(kept);
}

std::vector<Event> Journal::logged_since(uint64_t& cursor,
                                         const std::optional<std::vector<const faults::LiveScenario*>>& only) const {
  const auto wanted = [&](const faults::LiveScenario* scenario) { return !only || contains(*only, scenario); };
  std::vector<Event> found;
  const auto collect = [&](const std::deque<Event>& events) {
    std::copy_if(std::ranges::upper_bound(events, cursor, {}, &Event::sequence), events.end(),
                 std::back_inserter(found), [&](const Event& event) { return wanted(&event.experiment->scenario()); });
  };
  {
    const std::scoped_lock lock(mutex_);
    collect(seen_.fired);
    collect(seen_.let_through);
    for (const auto& [owner, events] : logs_) {
      if (wanted(owner)) collect(events);
    }
    cursor = sequence_;
  }
  std::ranges::sort(found, {}, &Event::sequence);
  return found;
}

void Journal::count_dropped(uint64_t events) {
  const std::scoped_lock lock(mutex_);
  seen_.fired_dropped += events;
}

void Journal::count_tunnel(const http::Origin& origin) {
  const std::scoped_lock lock(mutex_);
  tally(seen_.tunnels, origin.host_port(), "(others)");
}

void Journal::note_problem(std::string_view raw) {
  const std::string problem = http::redact(raw);
  if (watcher_ != nullptr) watcher_->on_problem(problem);
  const std::scoped_lock lock(mutex_);
  tally(seen_.problems, problem, "other problems, too many to list");
}

Observations Journal::observations() const {
  const std::scoped_lock lock(mutex_);
  Observations copy = seen_;
  copy.requests = requests_;
  copy.replayed = replayed_;
  copy.misses = misses_;
  copy.stand_in_replies = stand_in_replies_;
  return copy;
}

}  // namespace mishap::traffic
