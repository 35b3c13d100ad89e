#include "config/built_ins.hpp"

#include "config/scenario_file.hpp"

namespace mishap::config {

faults::Scenario BuiltIn::load(const llm::Provider* provider) const { return parse_scenario(yaml, slug, provider); }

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
