#include "verdict/run_result.hpp"

#include <set>

namespace mishap::verdict {

using faults::LiveExperiment;

std::vector<const LiveExperiment*> RunResult::experiments() const {
  std::vector<const LiveExperiment*> all;
  for (const auto& scenario : scenarios) {
    for (const LiveExperiment& experiment : scenario->experiments()) all.push_back(&experiment);
  }
  return all;
}

uint64_t RunResult::matched() const {
  uint64_t total = 0;
  for (const LiveExperiment* experiment : experiments()) total += experiment->totals().matched.load();
  return total;
}

uint64_t RunResult::fired() const {
  uint64_t total = 0;
  for (const LiveExperiment* experiment : experiments()) total += experiment->totals().fired.load();
  return total;
}

const LiveExperiment* RunResult::untested() const {
  const std::vector<const LiveExperiment*> all = experiments();
  for (const LiveExperiment* experiment : all) {
    // A failure stands for one experiment for each provider, and any of them will do.
    const auto tests_it = [&](const LiveExperiment* other) {
      return other->totals().fired > 0 && &other->scenario() == &experiment->scenario() &&
             other->definition().position == experiment->definition().position;
    };
    if (experiment->definition().expect && std::ranges::none_of(all, tests_it)) return experiment;
  }
  return nullptr;
}

ExitCode RunResult::exit_code() const {
  if (outcome.start_error || !errors.empty()) return ExitCode::CouldNotRun;
  if (outcome.status != 0 || !judgement.broken_expectations.empty() || (strict && !judgement.findings.empty()))
    return ExitCode::CommandFailed;
  return scenarios.empty() || (fired() > 0 && untested() == nullptr) ? ExitCode::Passed : ExitCode::NoFaultFired;
}

RunResult::Silence RunResult::silence() const {
  if (matched() > 0) return Silence::NeverTriggered;
  if (std::ranges::all_of(experiments(), [](const LiveExperiment* live) {
        return live->definition().match.layer == faults::Layer::Syscall;
      }))
    return Silence::NoCallMatched;
  const bool arrived = observed.requests > 0 || !observed.tunnels.empty() || !observed.problems.empty();
  return arrived ? Silence::NothingMatched : Silence::NothingArrived;
}

std::vector<const traffic::RequestLine*> RunResult::nearest_requests(size_t most) const {
  constexpr size_t kMostPatterns = 20;
  std::set<std::string> patterns;
  for (const LiveExperiment* experiment : experiments()) {
    if (patterns.size() < kMostPatterns) patterns.insert(experiment->definition().match.describe());
  }
  std::vector<std::pair<size_t, const traffic::RequestLine*>> ranked;
  for (const traffic::RequestLine& request : observed.unmatched) {
    const std::string place = request.origin().authority() + request.path();
    size_t distance = SIZE_MAX;
    for (const std::string& pattern : patterns) distance = std::min(distance, edit_distance(pattern, place));
    ranked.emplace_back(distance, &request);
  }
  std::ranges::sort(ranked);
  std::vector<const traffic::RequestLine*> nearest(std::min(most, ranked.size()));
  for (size_t i = 0; i < nearest.size(); ++i) nearest[i] = ranked[i].second;
  return nearest;
}

}  // namespace mishap::verdict
