#include "config/read_failure.hpp"

#include <fmt/format.h>

#include "llm/modes.hpp"

namespace mishap::config {
namespace {

using llm::Mode;
using llm::Provider;

std::vector<const Mode*> read_modes(const Node& failure) {
  std::vector<std::string_view> names;
  for (const Mode& mode : llm::modes()) names.push_back(mode.name);
  std::vector<const Mode*> chosen;
  for (const Node& name : failure.items()) chosen.push_back(&llm::modes()[name.one_of("failure", names)]);
  if (chosen.empty()) failure.fail("name at least one failure");
  return chosen;
}

/// Those that have every one of the modes.
std::vector<const Provider*> choose_providers(const Node& failure, const std::vector<const Mode*>& modes,
                                              const Provider* named) {
  std::vector<const Provider*> chosen;
  for (const Provider* provider : llm::providers()) {
    const auto lacking = std::ranges::find_if(modes, [&](const Mode* mode) { return !mode->exists_for(*provider); });
    if (lacking == modes.end()) {
      if (named == nullptr || named == provider) chosen.push_back(provider);
    } else if (named == provider) {
      failure.fail(fmt::format("{} has no failure '{}'; it exists for: {}", named->name(), (*lacking)->name,
                               fmt::join((*lacking)->only_for, ", ")));
    }
  }
  if (chosen.empty()) failure.fail("no provider has all of these failures");
  return chosen;
}

bool could_be_at(const Provider& provider, const faults::Match& match) {
  const Glob asked = match.host_patterns().front();
  return std::ranges::any_of(provider.hosts(), [&](const faults::UrlPattern& own) {
    return own.host().matches(asked.pattern()) || asked.matches(own.host().pattern());
  });
}

}  // namespace

std::vector<faults::Experiment> read_failure(const Node& experiment, const faults::Experiment& common,
                                             const Provider* asked) {
  const Node& failure = *experiment.find("failure");
  const std::vector<const Mode*> modes = read_modes(failure);
  const Node* provider_node = experiment.find("provider");
  const Provider* named =
      provider_node != nullptr ? provider_node->check(llm::find_provider(provider_node->text())) : asked;
  // A host of its own replaces the provider's, if there is one provider. Otherwise it picks among them.
  const bool own_host = named != nullptr && std::ranges::any_of(common.match.urls, &faults::UrlPattern::is_about_hosts);
  const bool own_path = std::ranges::any_of(common.match.urls, &faults::UrlPattern::is_about_exact_path);

  std::vector<faults::Experiment> expanded;
  for (const Provider* provider : choose_providers(failure, modes, named)) {
    if (!own_host && !could_be_at(*provider, common.match)) continue;
    faults::Experiment& made = expanded.emplace_back(common);
    if (made.name.empty()) {
      for (const Mode* mode : modes) made.name.append(made.name.empty() ? "" : "|").append(mode->name);
    }
    made.provider = provider->name();
    made.name += "-" + made.provider;
    for (const Mode* mode : modes) made.faults.push_back(mode->fault_for(*provider));
    if (!own_host) made.match.hosts = provider->hosts();
    const auto narrowest = std::ranges::max(modes, {}, &Mode::scope);
    if (!own_path) made.match.path_test = narrowest->path_test(*provider);
  }
  if (expanded.empty())
    failure.fail("at a host that is no vendor's, it needs a 'provider' (or --provider) whose format that host speaks");
  return expanded;
}

}  // namespace mishap::config
