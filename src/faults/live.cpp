#include "faults/live.hpp"

#include "base/hash.hpp"

namespace mishap::faults {

LiveExperiment::LiveExperiment(LiveScenario& scenario, const Experiment& definition, uint64_t salt)
    : definition_(definition),
      scenario_(scenario),
      needs_body_(definition.match.needs_body() || definition.trigger.per_call ||
                  definition.faults.front().is<Stale>()),
      salt_(salt) {}

std::shared_ptr<const LiveExperiment> LiveExperiment::share() const { return {scenario_.shared_from_this(), this}; }

uint64_t LiveExperiment::count_call(uint64_t identity) {
  const std::scoped_lock lock(calls_mutex_);
  return ++calls_[identity];
}

uint64_t LiveExperiment::draw(Draw purpose, uint64_t match_number) const {
  return mix(mix(salt_, static_cast<uint64_t>(purpose)), match_number);
}

LiveScenario::LiveScenario(Scenario definition, uint64_t seed, Clock::time_point now)
    : definition_(std::move(definition)), switched_on_(now) {
  const uint64_t salt = mix(mix(0, seed), slug(definition_.name));
  for (const Experiment& experiment : definition_.experiments) {
    experiments_.emplace_back(*this, experiment, mix(salt, experiments_.size()));
  }
}

}  // namespace mishap::faults
