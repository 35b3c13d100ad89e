#include "config/built_ins.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace mishap::config {
namespace {

bool matches_everything(const Json& experiment) { return experiment.value("match", Json()) == Json{{"url", "*"}}; }

void narrow(Json& experiment, const Narrowing& narrowing, const std::string& name) {
  if (experiment.contains("match") && experiment["match"].contains("syscall")) return;
  if (narrowing.url) {
    from_flag("--url", faults::UrlPattern::parse(*narrowing.url));
    experiment["match"]["url"] = *narrowing.url;
  } else if (matches_everything(experiment)) {
    throw UsageError(
        fmt::format("{} needs --url, or an unrelated request could use up its faults. Name your "
                    "requests, as in --url 'api.example.com/v1/*', or all of them with --url '*'",
                    name));
  }
  if (narrowing.operation) experiment["match"]["conditions"].push_back({{"operation", *narrowing.operation}});
  for (const Node& condition : narrowing.conditions ? narrowing.conditions->items() : std::span<const Node>()) {
    experiment["match"]["conditions"].push_back(condition.to_json(Numbers::Verbatim));
  }
  if (narrowing.provider == nullptr || !experiment.contains("failure")) return;
  const std::string asked(narrowing.provider->name());
  if (const std::string own = experiment.value("provider", asked); own != asked)
    throw UsageError(fmt::format("--provider: {} exists only for {}", name, own));
  experiment["provider"] = asked;
}

}  // namespace

ScenarioDefinition BuiltIn::load() const { return parse_scenario(yaml, slug); }

ScenarioDefinition BuiltIn::load(const Narrowing& narrowing) const {
  Json definition = Node::parse(yaml, slug).to_json(Numbers::Verbatim);
  const std::string name = definition["name"];
  for (Json& experiment : definition["experiments"]) narrow(experiment, narrowing, name);
  return parse_scenario(dump_json(definition), slug);
}

Json describe_built_ins() {
  Json list = Json::array();
  for (const BuiltIn& built_in : built_ins()) {
    const ScenarioDefinition loaded = built_in.load();
    const faults::Scenario& scenario = loaded.scenario;
    const Json definition = loaded.source.to_json(Numbers::Verbatim);
    list.push_back({{"id", built_in.slug},
                    {"name", scenario.name},
                    {"description", scenario.description},
                    {"needs_url", std::ranges::any_of(definition["experiments"], matches_everything)},
                    {"for_serve", !scenario.breaks_syscalls()}});
  }
  return list;
}

std::span<const BuiltIn> built_ins() {
  static constexpr auto kAll = std::to_array<BuiltIn>({
#include "built_ins.inc"
  });
  return kAll;
}

const BuiltIn& find_built_in(std::string_view name) {
  const std::string wanted = faults::slug(name);
  std::vector<std::string_view> slugs;
  for (const BuiltIn& built_in : built_ins()) {
    if (built_in.slug == wanted) return built_in;
    slugs.push_back(built_in.slug);
  }
  const bool looks_like_file = wanted.ends_with(".yaml") || wanted.ends_with(".yml") || wanted.ends_with(".json");
  throw UsageError(looks_like_file ? std::string(name) + " is not a built-in scenario; a file goes with --config"
                                   : unknown_name("scenario", name, slugs));
}

}  // namespace mishap::config
