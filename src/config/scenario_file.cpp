#include "config/scenario_file.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
#include "config/read_failure.hpp"
#include "config/read_fault.hpp"
#include "config/read_match.hpp"

namespace mishap::config {
namespace {

using faults::Trigger;

Trigger read_when(const Node& node) {
  if (!node.is(Node::Kind::Map)) return node.check(Trigger::parse(trim(node.text())));
  std::vector<std::string_view> keys(Trigger::kKindNames.begin() + 1, Trigger::kKindNames.end());
  keys.emplace_back("per");
  node.allow_only(keys);
  std::optional<Trigger> trigger;
  for (const auto& [key, value] : node.members()) {
    if (&value == node.find("per")) continue;
    if (trigger) key.fail("'when' takes one trigger; add another experiment for a second");
    trigger = value.check(Trigger::make(trim(key.text()), trim(value.text())));
  }
  if (!trigger) node.fail("'when' needs a trigger, such as {first: 2}");
  return *trigger;
}

Trigger read_trigger(const Node& experiment) {
  const Node* when = experiment.find("when");
  Trigger trigger = when == nullptr ? Trigger() : read_when(*when);
  // `per` may stand inside `when` or next to it.
  const Node* per = when != nullptr && when->is(Node::Kind::Map) ? when->find("per") : nullptr;
  if (per == nullptr) per = experiment.find("per");
  if (per != nullptr) {
    per->one_of("value", std::to_array<std::string_view>({"call"}));
    trigger.per_call = trigger.count != 0;
  }
  if (const Node* probability = experiment.find("probability")) {
    trigger.probability *= probability->check(parse_fraction(probability->text()));
  }
  return trigger;
}

faults::Expectation read_expectation(const Node& node) {
  node.allow_only({"recovers", "max_attempts", "min_backoff", "honors_retry_after", "idempotent", "gives_up_within"});
  if (node.members().empty()) node.fail("this expects nothing; try {recovers: true}");
  faults::Expectation expect;
  if (const Node* value = node.find("recovers")) expect.recovers = value->boolean();
  if (const Node* value = node.find("max_attempts")) expect.max_attempts = value->integer(1, UINT64_MAX);
  if (const Node* value = node.find("min_backoff")) expect.min_backoff = value->check(parse_duration(value->text()));
  if (const Node* value = node.find("gives_up_within"))
    expect.gives_up_within = value->check(parse_duration(value->text()));
  if (const Node* value = node.find("honors_retry_after")) expect.honors_retry_after = value->boolean();
  if (const Node* value = node.find("idempotent")) expect.idempotent = value->boolean();
  return expect;
}

std::string optional_text(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value == nullptr || value->is(Node::Kind::Null) ? "" : std::string(trim(value->text()));
}

std::vector<faults::Experiment> read_experiment(const Node& node, const llm::Provider* provider) {
  node.allow_only({"name", "match", "when", "per", "probability", "fault", "failure", "provider", "expect"});
  faults::Experiment experiment{.name = optional_text(node, "name"), .trigger = read_trigger(node)};
  if (const Node* expect = node.find("expect")) experiment.expect = read_expectation(*expect);
  if (node.find("failure") != nullptr) {
    if (const Node* fault = node.find("fault")) fault->fail("use 'failure' or 'fault', not both");
    if (const Node* match = node.find("match")) experiment.match = read_match(*match);
    return read_failure(node, experiment, provider);
  }
  if (const Node* stray = node.find("provider")) stray->fail("'provider' goes with 'failure'");
  experiment.match = read_any_match(node.require("match", "{url: '*'} matches everything"));
  experiment.faults.push_back(read_fault(node.require("fault", "try {http_status: 503}"), experiment.match.layer));
  if (experiment.faults.front().is<faults::BadTls>()) experiment.match.layer = faults::Layer::Handshake;
  if (const auto sound = experiment.check(); !sound) node.fail(sound.error());
  if (experiment.name.empty()) experiment.name = experiment.faults.front().describe();
  return {std::move(experiment)};
}

}  // namespace

std::string read_name(const Node& map, const std::string& otherwise) {
  constexpr size_t kLongest = 200;
  const std::string given = optional_text(map, "name");
  if (given.size() > kLongest || printable(given) != given)
    map.find("name")->fail("a name is one line of at most 200 bytes");
  if (given.empty() && otherwise.empty()) map.fail("'name' is missing");
  return given.empty() ? printable(shorten(otherwise, kLongest / 4)) : given;
}

ScenarioDefinition read_scenario(const Node& root, const std::string& default_name, const llm::Provider* provider) {
  root.allow_only({"name", "description", "requires", "experiments", "$schema"});
  if (const Node* needs = root.find("requires"); needs != nullptr && !needs->is(Node::Kind::Null)) {
    needs->allow_only({"platform", "kernel_min"});
  }
  faults::Scenario scenario{.name = read_name(root, default_name), .description = optional_text(root, "description")};
  const Node& experiments = root.require("experiments", "a scenario is a list of them");
  if (!experiments.is(Node::Kind::List) || experiments.items().empty()) {
    experiments.fail("'experiments' is a list with at least one entry, each starting with '- '");
  }
  for (const Node& experiment : experiments.items()) {
    for (faults::Experiment& one : read_experiment(experiment, provider)) {
      one.position = static_cast<size_t>(&experiment - experiments.items().data());
      scenario.experiments.push_back(std::move(one));
    }
  }
  const Node named = root.with("name", scenario.name);
  return {.source = named, .scenario = std::move(scenario)};
}

ScenarioDefinition parse_scenario(std::string_view text, const std::filesystem::path& name,
                                  const llm::Provider* provider) {
  return read_scenario(Node::parse(text, name.string()), name.stem(), provider);
}

ScenarioDefinition load_scenario(const std::filesystem::path& path, const llm::Provider* provider) {
  const auto text = read_file(path, kMaxFileSize);
  if (!text) throw UsageError(text.error());
  return parse_scenario(*text, path, provider);
}

}  // namespace mishap::config
