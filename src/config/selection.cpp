#include "config/selection.hpp"

#include <fmt/format.h>

#include <set>

namespace mishap::config {

RulesFile load_selection(const Selection& selection) {
  RulesFile tools = selection.tools ? RulesFile::load(*selection.tools) : RulesFile();
  RulesFile chosen{.rules = std::move(tools.rules)};
  bool narrowed = false;
  for (const auto& source : selection.sources) {
    const auto exported = std::ranges::find(tools.scenarios, faults::slug(source.name),
                                            [](const auto& entry) { return faults::slug(entry.scenario.name); });
    if (!source.by_name) {
      chosen.scenarios.push_back(load_scenario(source.name, selection.narrowing.provider));
    } else if (exported != tools.scenarios.end()) {
      chosen.scenarios.push_back(std::move(*exported));
      tools.scenarios.erase(exported);
    } else {
      chosen.scenarios.push_back(find_built_in(source.name).load(selection.narrowing));
      narrowed = narrowed || !chosen.scenarios.back().scenario.breaks_syscalls();
    }
    chosen.scenarios.back().enabled = true;
  }
  if ((selection.narrowing.url || selection.narrowing.operation) && !narrowed) {
    throw UsageError(fmt::format("{} narrows the HTTP built-ins that --scenario names; a file has its own 'match'",
                                 selection.narrowing.url ? "--url" : "--operation"));
  }
  std::ranges::move(tools.scenarios, std::back_inserter(chosen.scenarios));

  std::set<std::string> names;
  for (ScenarioDefinition& definition : chosen.scenarios) {
    faults::Scenario& scenario = definition.scenario;
    if (!names.insert(faults::slug(scenario.name)).second)
      throw UsageError(fmt::format("two scenarios are named '{}'", scenario.name));
    if (!selection.when) continue;
    const faults::Trigger trigger = from_flag("--when", faults::Trigger::parse(*selection.when));
    for (faults::Experiment& experiment : scenario.experiments) {
      experiment.trigger = trigger;
      if (const auto sound = experiment.check(); !sound) throw UsageError("--when: " + sound.error());
    }
  }
  return chosen;
}

}  // namespace mishap::config
