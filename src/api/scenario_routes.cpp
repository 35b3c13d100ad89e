#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "config/built_ins.hpp"
#include "http/redact.hpp"
#include "traffic/record_json.hpp"

namespace mishap::api {
namespace {

using config::Node;

Json describe(const control::Listing& listing) {
  Json experiments = Json::array();
  for (const auto& part : listing.parts) {
    for (const faults::LiveExperiment& experiment : part->experiments()) {
      const faults::Experiment& definition = experiment.definition();
      experiments.push_back({{"name", definition.name},
                             {"position", definition.position},
                             {"match", http::redact(definition.match.describe())},
                             {"when", definition.trigger.describe()},
                             {"matched", experiment.matched()},
                             {"fired", experiment.fired()}});
    }
  }
  return {{"name", listing.name},   {"description", listing.description}, {"on", listing.on},
          {"saved", listing.saved}, {"toxiproxy", listing.guest},         {"experiments", std::move(experiments)}};
}

Reply scenario_reply(const Call& call, std::string_view name, int status = 200) {
  return json_reply(describe(call.catalogue().listing(name)), status);
}

Node from_template(const Node& node) {
  node.allow_only({"template", "url", "operation", "conditions", "provider"});
  config::Narrowing narrowing;
  if (const Node* url = node.find("url")) narrowing.url = url->text();
  if (const Node* operation = node.find("operation")) narrowing.operation = operation->text();
  if (const Node* conditions = node.find("conditions")) narrowing.conditions = *conditions;
  if (const Node* provider = node.find("provider"))
    narrowing.provider = provider->check(llm::find_provider(provider->text()));
  return config::find_built_in(node.find("template")->text()).load(narrowing).source;
}

/// The body is a definition, or says what to make one from. What is made for an existing scenario keeps its name.
config::ScenarioDefinition read_definition(const Call& call, const std::string& default_name, bool exists) {
  Node node = call.document();
  std::optional<std::string> name = call.parameter("name");
  if (!name && exists && (node.find("template") != nullptr || node.find("request") != nullptr)) name = default_name;
  if (node.find("template") != nullptr) {
    node = from_template(node);
  } else if (const Node* request = node.find("request")) {
    node.allow_only({"request"});
    node = call.service.scenario_for(request->integer(1, UINT64_MAX));
  }
  return config::read_scenario(name ? node.with("name", *name) : node, default_name);
}

Reply list(const Call& call) {
  Json all = Json::array();
  for (const control::Listing& listing : call.catalogue().listings()) all.push_back(describe(listing));
  return json_reply(all);
}

Reply create(const Call& call) {
  auto definition =
      read_definition(call, std::filesystem::path(call.parameter("file").value_or("")).stem(), /*exists=*/false);
  definition.enabled = call.flag("on");
  const std::string name = definition.scenario.name;
  call.catalogue().add(std::move(definition));
  return scenario_reply(call, name, 201);
}

Reply full_reply(const Call& call, std::string_view name) {
  const control::Listing listing = call.catalogue().listing(name);
  return json_reply(listing.guest ? describe(listing)
                                  : with_definition(describe(listing), call.catalogue().scenario(name).source));
}

Reply show(const Call& call) { return full_reply(call, call.name); }

Reply update(const Call& call) {
  const control::ScenarioEntry old = call.catalogue().scenario(call.name);
  auto definition = call.body.empty()
                        ? config::read_scenario(old.source.with("name", call.parameter("name").value_or(old.name)))
                        : read_definition(call, old.name, /*exists=*/true);
  const std::string name = definition.scenario.name;
  if (call.flag("check")) return json_reply(with_definition({{"name", name}}, definition.source));
  require_version(call, old.source);
  call.catalogue().update(call.name, std::move(definition));
  return full_reply(call, name);
}

template <bool On>
Reply switch_to(const Call& call) {
  call.catalogue().switch_scenario(call.name, On);
  return scenario_reply(call, call.name);
}

Reply reset(const Call& call) {
  call.catalogue().reset(call.name);
  return scenario_reply(call, call.name);
}

Reply move(const Call& call) {
  call.catalogue().move(call.name, call.number("position").value_or(0));
  return list(call);
}

Reply remove(const Call& call) {
  Reply last_state = scenario_reply(call, call.name);
  call.catalogue().remove_scenario(call.name);
  return last_state;
}

Reply log(const Call& call) {
  uint64_t from_the_start = 0;
  const auto events =
      call.service.shared().journal.logged_since(from_the_start, call.catalogue().listing(call.name).log_owners());
  const uint64_t limit = call.number("limit").value_or(UINT64_MAX);
  Json newest_first = Json::array();
  for (auto event = events.rbegin(); event != events.rend() && newest_first.size() < limit; ++event)
    newest_first.push_back(traffic::to_json(*event));
  return json_reply(newest_first);
}

}  // namespace

std::vector<Route> scenario_routes() {
  return {
      {"GET", "templates", {}, [](const Call&) { return json_reply(config::describe_built_ins()); }},
      {"GET", "scenarios", {}, list},
      {"POST", "scenarios", {"name", "on", "file"}, create},
      {"GET", "scenarios/*", {}, show},
      {"PUT", "scenarios/*", {"name", "file", "check", "version"}, update},
      {"DELETE", "scenarios/*", {}, remove},
      {"POST", "scenarios/*/on", {}, switch_to<true>},
      {"POST", "scenarios/*/off", {}, switch_to<false>},
      {"POST", "scenarios/*/reset", {}, reset},
      {"POST", "scenarios/*/move", {"position"}, move},
      {"GET", "scenarios/*/log", {"limit"}, log},
  };
}

}  // namespace mishap::api
