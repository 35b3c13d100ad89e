#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "traffic/event.hpp"

namespace mishap::traffic {

/// Everything that the proxy has to tell. Each list is bounded; the counts are exact.
struct Observations {
  uint64_t requests = 0;
  uint64_t stand_in_replies = 0;
  uint64_t replayed = 0;
  /// Requests and connections that needed an origin which was off limits.
  uint64_t misses = 0;
  /// The latest events of each kind, oldest first.
  std::deque<Event> fired;
  std::deque<Event> let_through;
  uint64_t fired_dropped = 0;
  /// Undecrypted connections, by `host:port`.
  std::map<std::string, uint64_t> tunnels;
  /// What went wrong besides the faults, and how often.
  std::map<std::string, uint64_t> problems;
  /// Distinct requests from before the first match, to explain a run in which there was none.
  std::vector<RequestLine> unmatched;
};

/// Is told of things as they happen, on the worker's thread.
class Watcher {
 public:
  virtual ~Watcher() = default;
  /// A fault has been chosen for a request; its event may come much later.
  virtual void on_chosen(const Event& event) = 0;
  virtual void on_event(const Event& event) = 0;
  virtual void on_problem(std::string_view problem) = 0;
};

/// Where workers note what they see. Safe to share between threads.
class Journal : Pinned {
 public:
  static constexpr size_t kEventsKept = 2000;

  /// A run keeps its latest faults, whatever is reset meanwhile. A server keeps the latest matches of each scenario.
  enum class Keeps : bool { EventsOfTheRun, LogOfEachScenario };

  Journal(Keeps keeps, Watcher* watcher)
      : keeps_(keeps), watcher_(watcher), sampling_unmatched_(keeps == Keeps::EventsOfTheRun) {}
  /// Otherwise a match that is not due need not be recorded.
  bool wants_every_match() const { return watcher_ != nullptr || keeps_ == Keeps::LogOfEachScenario; }
  Watcher* watcher() const { return watcher_; }

  /// Returns the request's number, from 1.
  uint64_t count_request() { return requests_.fetch_add(1, std::memory_order_relaxed) + 1; }
  uint64_t number_connection() { return connections_.fetch_add(1, std::memory_order_relaxed) + 1; }
  void count_stand_in() { stand_in_replies_.fetch_add(1, std::memory_order_relaxed); }
  void count_replayed() { ++replayed_; }
  void count_miss() { ++misses_; }
  void note_request(uint64_t number, const faults::Subject& subject, bool matched);
  void record(Event event);
  /// For faults that fired, and whose events never came.
  void count_dropped(uint64_t events);
  void count_tunnel(const http::Origin& origin);
  void note_problem(std::string_view raw);

  Observations observations() const;

  /// Drops the logs of all other scenarios.
  void keep_logs_of(const std::vector<std::shared_ptr<faults::LiveScenario>>& scenarios);
  /// Oldest first, the events since `cursor`, which moves on: all of them, or only those of some scenarios.
  std::vector<Event> logged_since(uint64_t& cursor,
                                  const std::optional<std::vector<const faults::LiveScenario*>>& only) const;

 private:
  Keeps keeps_;
  Watcher* watcher_;
  std::atomic<uint64_t> requests_ = 0;
  std::atomic<uint64_t> connections_ = 0;
  std::atomic<uint64_t> stand_in_replies_ = 0;
  std::atomic<uint64_t> replayed_ = 0;
  std::atomic<uint64_t> misses_ = 0;
  std::atomic<bool> sampling_unmatched_;
  mutable std::mutex mutex_;
  Observations seen_;
  uint64_t sequence_ = 0;
  std::map<const faults::LiveScenario*, std::deque<Event>> logs_;
  std::unordered_set<uint64_t> unmatched_keys_;
};

}  // namespace mishap::traffic
