#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "faults/kept_responses.hpp"
#include "faults/scenario.hpp"

namespace mishap::faults {

class LiveScenario;

/// An experiment that is switched on, with its counts. Safe to share between threads.
class LiveExperiment : Pinned {
 public:
  LiveExperiment(LiveScenario& scenario, const Experiment& definition, uint64_t salt);

  const Experiment& definition() const { return definition_; }
  const LiveScenario& scenario() const { return scenario_; }
  /// A pointer that keeps the whole scenario alive.
  std::shared_ptr<const LiveExperiment> share() const;
  /// Whether deciding on a request that fits its head takes the body too.
  bool needs_body() const { return needs_body_; }

  /// Each returns the number of this match, from 1: among all, or among those of the same call.
  uint64_t count_match() { return matched_.fetch_add(1, std::memory_order_relaxed) + 1; }
  uint64_t count_call(uint64_t identity);
  void count_fired() { fired_.fetch_add(1, std::memory_order_relaxed); }
  uint64_t matched() const { return matched_; }
  uint64_t fired() const { return fired_; }

  /// What a random number is drawn for. Each purpose has its own sequence.
  enum class Draw : uint8_t { Chance, Delay, Fault, Reply };
  /// Random bits: a pure function of the seed, the experiment, the purpose and the match number.
  uint64_t draw(Draw purpose, uint64_t match_number) const;

  KeptResponses& kept() { return kept_; }

 private:
  const Experiment& definition_;
  LiveScenario& scenario_;
  bool needs_body_;
  uint64_t salt_;
  std::atomic<uint64_t> matched_ = 0;
  std::atomic<uint64_t> fired_ = 0;
  std::mutex calls_mutex_;
  std::unordered_map<uint64_t, uint64_t> calls_;
  KeptResponses kept_;
};

/// A scenario from the moment when it was switched on. To restart its counts, make a new one.
class LiveScenario : public std::enable_shared_from_this<LiveScenario>, Pinned {
 public:
  LiveScenario(Scenario definition, uint64_t seed, Clock::time_point now);

  const Scenario& definition() const { return definition_; }
  Clock::time_point switched_on() const { return switched_on_; }
  std::deque<LiveExperiment>& experiments() { return experiments_; }
  const std::deque<LiveExperiment>& experiments() const { return experiments_; }

 private:
  Scenario definition_;
  Clock::time_point switched_on_;
  std::deque<LiveExperiment> experiments_;
};

}  // namespace mishap::faults
