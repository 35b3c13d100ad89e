#include "explore/plan.hpp"

namespace mishap::explore {
namespace {

/// The calls that a run made, and how often.
std::map<std::string, uint64_t> conduct_in(const Trial& trial) {
  std::map<std::string, uint64_t> counts;
  for (const Call& call : trial.run.calls) counts[call.name] = call.requests;
  return counts;
}

std::vector<const Trial*> representatives_of(const std::vector<Trial>& singles) {
  std::vector<const Trial*> chosen;
  std::set<std::pair<std::string, std::map<std::string, uint64_t>>> seen;
  for (const Trial& trial : singles) {
    if (trial.is_clean() && seen.emplace(trial.parts.front().call.name, conduct_in(trial)).second)
      chosen.push_back(&trial);
  }
  return chosen;
}

bool can_follow(const Trial& first, const Trial& second, const std::map<std::string, uint64_t>& conduct) {
  const Trial::Part& a = first.parts.front();
  const Trial::Part& b = second.parts.front();
  if (!conduct.contains(b.call.name)) return false;
  // On one call, the second fault meets the retry.
  return a.call.name != b.call.name || (!a.fault->lasts && !b.fault->lasts && conduct.at(a.call.name) > 1);
}

}  // namespace

std::vector<Trial> plan_singles(const std::vector<Call>& calls, const Faults& faults) {
  std::vector<Trial> trials;
  // Fault by fault, so that a budget reaches every call.
  for (const Fault* fault : faults) {
    for (const Call& call : calls) {
      if (fault->suits(call))
        trials.push_back({.parts = {{.call = call, .fault = fault}}, .may_give_up = fault->lasts});
    }
  }
  return trials;
}

std::vector<Trial> plan_pairs(const std::vector<Call>& calls, const std::vector<Trial>& singles, const Faults& faults) {
  const std::vector<const Trial*> firsts = representatives_of(singles);
  std::vector<Trial> pairs;
  std::set<std::string> known;
  for (const Call& call : calls) known.insert(call.name);
  for (const Trial* first : firsts) {
    std::vector<Call> fallbacks = first->run.calls;
    std::erase_if(fallbacks, [&](const Call& call) { return !known.insert(call.name).second; });
    for (Trial& pair : plan_singles(fallbacks, faults)) {
      pair.parts.insert(pair.parts.begin(), first->parts.front());
      pairs.push_back(std::move(pair));
    }
  }
  for (auto first = firsts.begin(); first != firsts.end(); ++first) {
    const auto conduct = conduct_in(**first);
    for (auto second = first; second != firsts.end(); ++second) {
      const Trial::Part& a = (*first)->parts.front();
      const Trial::Part& b = (*second)->parts.front();
      if (can_follow(**first, **second, conduct) && conduct_in(**second).contains(a.call.name))
        pairs.push_back({.parts = {a, b}, .may_give_up = a.fault->lasts && b.fault->lasts});
    }
  }
  return pairs;
}

}  // namespace mishap::explore
