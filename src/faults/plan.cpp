#include "faults/plan.hpp"

#include "base/hash.hpp"

namespace mishap::faults {
namespace {

using Draw = LiveExperiment::Draw;

/// The first fault to fire takes the request, except that a delay and a trickle in one scenario combine.
bool has_room(const Plan& plan, const Hit& hit) {
  if (plan.delayer && plan.actor) return false;
  const std::optional<Hit>& earlier = plan.delayer ? plan.delayer : plan.actor;
  if (!earlier) return true;
  const auto combine = [](const Fault& a, const Fault& b) { return a.only_delays() && b.is<Trickle>() && !b.delay; };
  return &earlier->experiment->scenario() == &hit.experiment->scenario() &&
         (combine(earlier->fault(), hit.fault()) || combine(hit.fault(), earlier->fault()));
}

Hit::Verdict judge(const Plan& plan, const Hit& hit, uint64_t turn, Clock::time_point now) {
  const LiveExperiment& experiment = *hit.experiment;
  const Trigger& trigger = experiment.definition().trigger;
  if (!trigger.is_due(turn, now - experiment.scenario().switched_on())) return Hit::Verdict::NotDue;
  const MishapSchedule schedule = trigger.schedule();
  if (mishap_is_picked(&schedule, experiment.sequence(Draw::Chance), hit.number) == 0) return Hit::Verdict::Spared;
  return has_room(plan, hit) ? Hit::Verdict::Chosen : Hit::Verdict::EarlierFaultApplied;
}

void adopt(Plan& plan, const Hit& hit) {
  if (const auto& range = hit.fault().delay) {
    plan.delayer = hit;
    plan.delay = range->at(to_unit_interval(hit.draw(Draw::Delay)));
  }
  if (!hit.fault().only_delays()) plan.actor = hit;
}

void add(Plan& plan, Hit hit, uint64_t turn, Clock::time_point now) {
  hit.verdict = judge(plan, hit, turn, now);
  if (hit.verdict == Hit::Verdict::Chosen) adopt(plan, hit);
  plan.hits.push_back(hit);
}

}  // namespace

Plan decide(std::span<LiveExperiment* const> candidates, Subject& subject, Clock::time_point now) {
  Plan plan;
  plan.hits.reserve(candidates.size());
  std::optional<uint64_t> call;
  for (LiveExperiment* experiment : candidates) {
    if (experiment->needs_body() && !experiment->definition().match.matches_body(subject)) continue;
    const Hit hit{.experiment = experiment, .number = experiment->count_match()};
    uint64_t turn = hit.number;
    if (experiment->definition().trigger.per_call) {
      if (!call) call = subject.call_identity();
      turn = experiment->count_call(*call);
    }
    add(plan, hit, turn, now);
  }
  return plan;
}

Plan decide(std::span<LiveExperiment* const> candidates, Clock::time_point now) {
  Plan plan;
  for (LiveExperiment* experiment : candidates) {
    const uint64_t number = experiment->count_match();
    add(plan, {.experiment = experiment, .number = number}, number, now);
  }
  return plan;
}

}  // namespace mishap::faults
