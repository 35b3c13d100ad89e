#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "base/hash.hpp"
#include "faults/kept_responses.hpp"
#include "faults/scenario.hpp"

namespace mishap::faults {

class LiveScenario;

/// An experiment's counts over all the times that it has been on.
struct Totals {
  std::atomic<uint64_t> matched = 0;
  std::atomic<uint64_t> fired = 0;
};

/// An experiment that is switched on, with its counts. Safe to share between threads.
class LiveExperiment : Pinned {
 public:
  LiveExperiment(LiveScenario& scenario, const Experiment& definition, Totals& totals, uint64_t salt);

  const Experiment& definition() const { return definition_; }
  const LiveScenario& scenario() const { return scenario_; }
  /// A pointer that keeps the whole scenario alive.
  std::shared_ptr<const LiveExperiment> share() const;
  /// Whether deciding on a request that fits its head takes the body too.
  bool needs_body() const { return needs_body_; }

  /// Each returns the number of this match, from 1: among all, or among those of the same call.
  uint64_t count_match(uint64_t times = 1) {
    totals_.matched.fetch_add(times, std::memory_order_relaxed);
    return matched_.fetch_add(times, std::memory_order_relaxed) + times;
  }
  uint64_t count_call(uint64_t identity);
  void count_fired(uint64_t times = 1) {
    totals_.fired.fetch_add(times, std::memory_order_relaxed);
    fired_.fetch_add(times, std::memory_order_relaxed);
  }
  uint64_t matched() const { return matched_; }
  uint64_t fired() const { return fired_; }
  const Totals& totals() const { return totals_; }

  /// What a random number is drawn for. Each purpose has its own sequence.
  enum class Draw : uint8_t { Chance, Delay, Fault, Reply };
  /// Random bits: a pure function of the seed, the experiment, the purpose and the match number.
  uint64_t draw(Draw purpose, uint64_t match_number) const { return mix(sequence(purpose), match_number); }
  uint64_t sequence(Draw purpose) const { return mix(salt_, static_cast<uint64_t>(purpose)); }

  KeptResponses& kept() { return kept_; }

 private:
  const Experiment& definition_;
  LiveScenario& scenario_;
  Totals& totals_;
  bool needs_body_;
  uint64_t salt_;
  std::atomic<uint64_t> matched_ = 0;
  std::atomic<uint64_t> fired_ = 0;
  std::mutex calls_mutex_;
  std::unordered_map<uint64_t, uint64_t> calls_;
  KeptResponses kept_;
};

/// A scenario from the moment when it was switched on.
class LiveScenario : public std::enable_shared_from_this<LiveScenario>, Pinned {
 public:
  LiveScenario(Scenario definition, uint64_t seed, Clock::time_point now);
  /// The same scenario, starting again.
  LiveScenario(const LiveScenario& previous, uint64_t seed, Clock::time_point now);

  const Scenario& definition() const { return lasting_->definition; }
  Clock::time_point switched_on() const { return switched_on_; }
  std::deque<LiveExperiment>& experiments() { return experiments_; }
  const std::deque<LiveExperiment>& experiments() const { return experiments_; }

 private:
  struct Lasting {
    Scenario definition;
    std::vector<Totals> totals{definition.experiments.size()};
  };
  LiveScenario(std::shared_ptr<Lasting> lasting, uint64_t seed, Clock::time_point now);

  std::shared_ptr<Lasting> lasting_;
  Clock::time_point switched_on_;
  std::deque<LiveExperiment> experiments_;
};

}  // namespace mishap::faults
