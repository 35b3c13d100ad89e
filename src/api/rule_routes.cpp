#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "http/redact.hpp"

namespace mishap::api {
namespace {

Json describe(const control::RuleEntry& entry) {
  return {{"name", entry.name},
          {"kind", entry.thing->kind()},
          {"match", http::redact(entry.thing->match.describe())},
          {"on", entry.on},
          {"saved", entry.saved}};
}

Reply rule_reply(const Call& call, std::string_view name, int status = 200) {
  return json_reply(describe(call.catalogue().rule(name)), status);
}

Reply list_rules(const Call& call) {
  Json all = Json::array();
  for (const auto& entry : call.catalogue().rules()) all.push_back(describe(entry));
  return json_reply(all);
}

Reply create_rule(const Call& call) {
  const config::RuleDefinition definition = config::read_rule(call.document(), "");
  call.catalogue().add(definition);
  return rule_reply(call, definition.rule->name, 201);
}

Reply full_rule_reply(const Call& call, std::string_view name) {
  const control::RuleEntry& entry = call.catalogue().rule(name);
  return json_reply(with_definition(describe(entry), entry.source));
}

Reply show_rule(const Call& call) { return full_rule_reply(call, call.name); }

Reply update_rule(const Call& call) {
  const config::Node node = call.document();
  const auto definition = config::read_rule(
      node.find("name") != nullptr ? node : node.with("name", call.catalogue().rule(call.name).name), "");
  if (call.flag("check")) return json_reply(with_definition({{"name", definition.rule->name}}, definition.source));
  require_version(call, call.catalogue().rule(call.name).source);
  call.catalogue().update(call.name, definition);
  return full_rule_reply(call, definition.rule->name);
}

template <bool On>
Reply switch_rule_to(const Call& call) {
  call.catalogue().switch_rule(call.name, On);
  return rule_reply(call, call.name);
}

Reply remove_rule(const Call& call) {
  Reply last_state = rule_reply(call, call.name);
  call.catalogue().remove_rule(call.name);
  return last_state;
}

Reply import(const Call& call) {
  const auto imported =
      call.catalogue().import(config::RulesFile::parse(call.body, call.parameter("file").value_or("body")));
  return json_reply({{"added", imported.added}, {"skipped", imported.skipped}});
}

}  // namespace

std::vector<Route> rule_routes() {
  return {
      {"GET", "rules", {}, list_rules},
      {"POST", "rules", {}, create_rule},
      {"GET", "rules/*", {}, show_rule},
      {"PUT", "rules/*", {"check", "version"}, update_rule},
      {"DELETE", "rules/*", {}, remove_rule},
      {"POST", "rules/*/on", {}, switch_rule_to<true>},
      {"POST", "rules/*/off", {}, switch_rule_to<false>},
      {"GET",
       "export",
       {},
       [](const Call& call) { return Reply::make(200, "application/yaml", call.catalogue().export_all()); }},
      {"POST", "import", {"file"}, import},
  };
}

}  // namespace mishap::api
