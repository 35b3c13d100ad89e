#include "faults/live.hpp"

#include "base/hash.hpp"

namespace mishap::faults {

LiveExperiment::LiveExperiment(LiveScenario& scenario, const Experiment& definition, Totals& totals, uint64_t salt)
    : definition_(definition),
      scenario_(scenario),
      totals_(totals),
      needs_body_(definition.match.needs_body() || definition.trigger.per_call ||
                  definition.faults.front().is<Stale>()),
      salt_(salt) {}

std::shared_ptr<const LiveExperiment> LiveExperiment::share() const { return {scenario_.shared_from_this(), this}; }

uint64_t LiveExperiment::count_call(uint64_t identity) {
  const std::scoped_lock lock(calls_mutex_);
  return ++calls_[identity];
}

LiveScenario::LiveScenario(Scenario definition, uint64_t seed, Clock::time_point now)
    : LiveScenario(std::make_shared<Lasting>(std::move(definition)), seed, now) {}

LiveScenario::LiveScenario(const LiveScenario& previous, uint64_t seed, Clock::time_point now)
    : LiveScenario(previous.lasting_, seed, now) {}

LiveScenario::LiveScenario(std::shared_ptr<Lasting> lasting, uint64_t seed, Clock::time_point now)
    : lasting_(std::move(lasting)), switched_on_(now) {
  const uint64_t salt = mix(mix(0, seed), slug(definition().name));
  for (const Experiment& experiment : definition().experiments) {
    experiments_.emplace_back(*this, experiment, lasting_->totals[experiments_.size()], mix(salt, experiments_.size()));
  }
}

}  // namespace mishap::faults
