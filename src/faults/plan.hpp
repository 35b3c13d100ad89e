#pragma once

#include <optional>
#include <span>
#include <vector>

#include "faults/live.hpp"

namespace mishap::faults {

/// One experiment matching one request.
struct Hit {
  enum class Verdict : uint8_t { Chosen, NotDue, Spared, EarlierFaultApplied };

  LiveExperiment* experiment = nullptr;
  uint64_t number = 0;
  Verdict verdict = Verdict::NotDue;

  const Fault& fault() const {
    const std::vector<Fault>& all = experiment->definition().faults;
    return all.size() == 1 ? all.front() : all[draw(LiveExperiment::Draw::Fault) % all.size()];
  }
  uint64_t draw(LiveExperiment::Draw purpose) const { return experiment->draw(purpose, number); }
};

/// What is to happen to a request.
struct Plan {
  /// Every experiment that matched, in order.
  PooledVector<Hit> hits;
  /// Who delays the request, and by how long.
  std::optional<Hit> delayer;
  Duration delay{};
  /// Whose action applies. It may be the delayer too.
  std::optional<Hit> actor;
};

/// Counts the request for each candidate that it matches, and picks the fault. It has no clock and does no I/O.
Plan decide(std::span<LiveExperiment* const> candidates, Subject& subject, Clock::time_point now);
/// The same for what is not a request, and matches all of the candidates.
Plan decide(std::span<LiveExperiment* const> candidates, Clock::time_point now);

}  // namespace mishap::faults
