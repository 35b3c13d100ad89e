#include "config/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "config/built_ins.hpp"
#include "config/scenario_file.hpp"

namespace mishap::config {
namespace {

using faults::Condition;

faults::Scenario load_narrowed(std::string_view name, const Selection& selection) {
  faults::Scenario scenario = find_built_in(name).load(selection.provider);
  for (faults::Experiment& experiment : scenario.experiments) {
    faults::Match& match = experiment.match;
    if (selection.provider != nullptr && !experiment.provider.empty() &&
        experiment.provider != selection.provider->name()) {
      throw UsageError(fmt::format("--provider: {} exists only for {}", scenario.name, experiment.provider));
    }
    if (selection.url) {
      match.urls.push_back(from_flag("--url", faults::UrlPattern::parse(*selection.url)));
      // With both flags, the provider's failures are aimed at that host instead of its own.
      if (selection.provider != nullptr && match.urls.back().is_about_hosts()) match.hosts.clear();
    } else if (match.describe() == "*") {
      throw UsageError(
          fmt::format("{} needs --url, or an unrelated request could use up its faults. Name your "
                      "requests, as in --url 'api.example.com/v1/*', or all of them with --url '*'",
                      scenario.name));
    }
    if (selection.operation) {
      match.conditions.push_back(
          from_flag("--operation", Condition::make(Condition::On::Operation, *selection.operation)));
    }
  }
  return scenario;
}

}  // namespace

std::vector<faults::Scenario> load_selection(const Selection& selection) {
  if ((selection.url || selection.operation) && std::ranges::none_of(selection.sources, &Selection::Source::built_in)) {
    throw UsageError(fmt::format("{} narrows the built-ins that --scenario names; a file has its own 'match'",
                                 selection.url ? "--url" : "--operation"));
  }
  std::vector<faults::Scenario> scenarios;
  std::set<std::string> names;
  for (const auto& source : selection.sources) {
    auto& scenario = scenarios.emplace_back(source.built_in ? load_narrowed(source.name, selection)
                                                            : load_scenario(source.name, selection.provider));
    if (!names.insert(faults::slug(scenario.name)).second) {
      throw UsageError(fmt::format("two scenarios are named '{}'", scenario.name));
    }
    if (!selection.when) continue;
    const faults::Trigger trigger = from_flag("--when", faults::Trigger::parse(*selection.when));
    for (faults::Experiment& experiment : scenario.experiments) experiment.trigger = trigger;
  }
  return scenarios;
}

}  // namespace mishap::config
