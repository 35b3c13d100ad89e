#include "control/catalogue.hpp"

#include <fmt/format.h>

#include "base/file.hpp"

namespace mishap::control {
namespace {

template <class Entries>
auto find(Entries& entries, std::string_view name) {
  return std::ranges::find(entries, faults::slug(name), [](const auto& entry) { return faults::slug(entry.name); });
}

template <class Entries>
auto require(Entries& entries, std::string_view name) {
  if (const auto found = find(entries, name); found != entries.end()) return found;
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.emplace_back(entry.name);
  throw NotFound(
      unknown_name(std::is_same_v<typename Entries::value_type, RuleEntry> ? "rule" : "scenario", name, names));
}

template <class Thing>
void refuse_taken(const std::vector<Entry<Thing>>& entries, const std::string& name) {
  if (find(entries, name) != entries.end()) throw Conflict(fmt::format("the name '{}' is taken", name));
}

template <class Thing>
void append(std::vector<Entry<Thing>>& entries, Entry<Thing> entry) {
  refuse_taken(entries, entry.name);
  entries.push_back(std::move(entry));
}

template <class Thing>
void replace(std::vector<Entry<Thing>>& entries, std::string_view name, Entry<Thing> entry) {
  Entry<Thing>& old = *require(entries, name);
  if (faults::slug(entry.name) != faults::slug(old.name)) refuse_taken(entries, entry.name);
  entry.on = old.on;
  entry.saved = old.saved;
  old = std::move(entry);
}

template <class Thing>
std::string free_name(const std::vector<Entry<Thing>>& entries, const std::string& name) {
  std::string candidate = name;
  for (int number = 2; find(entries, candidate) != entries.end(); ++number)
    candidate = fmt::format("{} {}", name, number);
  return candidate;
}

template <class Thing>
Entry<Thing> make_entry(std::string name, const config::Node& source, std::shared_ptr<Thing> thing, bool on) {
  return {.name = std::move(name),
          .source = source,
          .yaml = std::make_shared<const std::string>(source.to_yaml()),
          .thing = std::move(thing),
          .on = on};
}

RuleEntry rule_entry(const config::RuleDefinition& definition) {
  return make_entry(definition.rule->name, definition.source, definition.rule, definition.enabled);
}

/// The entry with that definition, under its name or under one that free_name() made from it.
template <class Thing>
Entry<Thing>* find_twin(std::vector<Entry<Thing>>& entries, const std::string& name, const config::Node& source) {
  const auto twin = std::ranges::find_if(entries, [&](const Entry<Thing>& entry) {
    const bool renamed = entry.name.starts_with(name + " ") && parse_number<int>(entry.name.substr(name.size() + 1));
    return (entry.name == name || renamed) && *entry.yaml == source.with("name", entry.name).to_yaml();
  });
  return twin == entries.end() ? nullptr : &*twin;
}

/// Puts those of the command line in front of the saved ones. One that is saved already is only switched on.
template <class Thing>
void put_first(std::vector<Entry<Thing>> given, std::vector<Entry<Thing>>& entries) {
  auto place = ptrdiff_t{0};
  for (Entry<Thing>& entry : given) {
    if (Entry<Thing>* twin = find_twin(entries, entry.name, entry.source)) {
      twin->on = twin->on || entry.on;
    } else if (find(entries, entry.name) != entries.end()) {
      throw Conflict(
          fmt::format("'{}' is in a file on the command line, and a different one of that name is saved; rename the "
                      "one in the file",
                      entry.name));
    } else {
      entry.saved = false;
      entries.insert(entries.begin() + place++, std::move(entry));
    }
  }
}

}  // namespace

Catalogue::Catalogue(std::optional<std::filesystem::path> file, config::RulesFile given, uint64_t seed,
                     traffic::Journal& journal, Publish publish)
    : file_(std::move(file)), seed_(seed), journal_(journal), publish_(std::move(publish)) {
  State first;
  if (file_ && std::filesystem::exists(*file_)) {
    config::RulesFile saved = config::RulesFile::load(*file_);
    on_disk_ = read_file(*file_).value_or("");
    for (auto& definition : saved.scenarios) {
      definition.enabled = false;
      append(first.scenarios, entry_for(std::move(definition)));
    }
    for (const auto& definition : saved.rules) append(first.rules, rule_entry(definition));
  }
  State passing;
  for (auto& definition : given.scenarios) passing.scenarios.push_back(entry_for(std::move(definition)));
  for (const auto& definition : given.rules) passing.rules.push_back(rule_entry(definition));
  put_first(std::move(passing.scenarios), first.scenarios);
  put_first(std::move(passing.rules), first.rules);
  as_saved_ = write(first, /*saving=*/true);
  commit(std::move(first));
}

template <class SomeState>
auto Catalogue::own_scenario(SomeState& state, std::string_view name) {
  if (find(state.scenarios, name) == state.scenarios.end() && find(state.guests, name) != state.guests.end())
    throw Conflict(fmt::format("'{}' is a Toxiproxy proxy; change it through the Toxiproxy API", name));
  return require(state.scenarios, name);
}

const ScenarioEntry& Catalogue::scenario(std::string_view name) const { return *own_scenario(state_, name); }

std::vector<const faults::LiveScenario*> Listing::log_owners() const {
  std::vector<const faults::LiveScenario*> owners;
  for (const auto* some : {&parts, &past}) {
    for (const auto& part : *some) owners.push_back(part.get());
  }
  return owners;
}

std::vector<Listing> Catalogue::listings() const {
  std::vector<Listing> all;
  all.reserve(state_.scenarios.size() + state_.guests.size());
  for (const ScenarioEntry& entry : state_.scenarios) {
    all.push_back({.name = entry.name,
                   .description = entry.thing->definition().description,
                   .on = entry.on,
                   .saved = entry.saved,
                   .parts = {entry.thing}});
  }
  for (const Listing& guest : state_.guests) {
    all.push_back(guest);
    if (find(state_.scenarios, guest.name) != state_.scenarios.end()) all.back().name += " (Toxiproxy)";
  }
  return all;
}

Listing Catalogue::listing(std::string_view name) const {
  const std::vector<Listing> all = listings();
  // Guests' names may differ only in their letter case.
  const auto exact = std::ranges::find(all, name, &Listing::name);
  return exact != all.end() ? *exact : *require(all, name);
}

void Catalogue::host(std::vector<Listing> guests) {
  State next = state_;
  next.guests = std::move(guests);
  commit(std::move(next));
}

const RuleEntry& Catalogue::rule(std::string_view name) const { return *require(state_.rules, name); }
std::string Catalogue::free_scenario_name(const std::string& name) const { return free_name(state_.scenarios, name); }

ScenarioEntry Catalogue::entry_for(config::ScenarioDefinition definition) const {
  std::string name = definition.scenario.name;
  return make_entry(std::move(name), definition.source,
                    std::make_shared<faults::LiveScenario>(std::move(definition.scenario), seed_, Clock::now()),
                    definition.enabled);
}

void Catalogue::restart(ScenarioEntry& entry) const {
  entry.thing = std::make_shared<faults::LiveScenario>(*entry.thing, seed_, Clock::now());
}

void Catalogue::add(config::ScenarioDefinition definition) {
  State next = state_;
  append(next.scenarios, entry_for(std::move(definition)));
  commit(std::move(next));
}

void Catalogue::update(std::string_view name, config::ScenarioDefinition definition) {
  State next = state_;
  replace(next.scenarios, name, entry_for(std::move(definition)));
  commit(std::move(next));
}

void Catalogue::switch_scenario(std::string_view name, bool on) {
  State next = state_;
  ScenarioEntry& entry = *own_scenario(next, name);
  entry.on = on;
  if (on) restart(entry);
  commit(std::move(next));
}

void Catalogue::reset(std::string_view name) {
  State next = state_;
  restart(*own_scenario(next, name));
  commit(std::move(next));
}

void Catalogue::move(std::string_view name, size_t position) {
  State next = state_;
  const auto found = own_scenario(next, name);
  if (position < 1 || position > next.scenarios.size())
    throw UsageError(fmt::format("position: it is from 1 to {}", next.scenarios.size()));
  ScenarioEntry moved = std::move(*found);
  next.scenarios.erase(found);
  next.scenarios.insert(next.scenarios.begin() + static_cast<ptrdiff_t>(position - 1), std::move(moved));
  commit(std::move(next));
}

void Catalogue::remove_scenario(std::string_view name) {
  State next = state_;
  next.scenarios.erase(own_scenario(next, name));
  commit(std::move(next));
}

void Catalogue::add(config::RuleDefinition definition) {
  State next = state_;
  append(next.rules, rule_entry(definition));
  commit(std::move(next));
}

void Catalogue::update(std::string_view name, config::RuleDefinition definition) {
  State next = state_;
  replace(next.rules, name, rule_entry(definition));
  commit(std::move(next));
}

void Catalogue::switch_rule(std::string_view name, bool on) {
  State next = state_;
  require(next.rules, name)->on = on;
  commit(std::move(next));
}

void Catalogue::remove_rule(std::string_view name) {
  State next = state_;
  next.rules.erase(require(next.rules, name));
  commit(std::move(next));
}

Catalogue::Imported Catalogue::import(config::RulesFile file) {
  State next = state_;
  Imported imported;
  const auto take = [&](auto& entries, const std::string& name, const config::Node& source, const auto& read) {
    if (auto* twin = find_twin(entries, name, source)) {
      (std::exchange(twin->saved, true) ? imported.skipped : imported.added).push_back(twin->name);
    } else {
      append(entries, read(source.with("name", imported.added.emplace_back(free_name(entries, name)))));
    }
  };
  for (const auto& definition : file.scenarios) {
    take(next.scenarios, definition.scenario.name, definition.source,
         [&](const config::Node& named) { return entry_for(config::read_scenario(named)); });
  }
  for (const auto& definition : file.rules) {
    take(next.rules, definition.rule->name, definition.source, [&](const config::Node& named) {
      RuleEntry entry = rule_entry(config::read_rule(named, ""));
      entry.on = definition.enabled;
      return entry;
    });
  }
  commit(std::move(next));
  return imported;
}

std::string Catalogue::write(const State& state, bool saving) {
  std::vector<config::WrittenEntry> scenarios;
  std::vector<config::WrittenEntry> rules;
  for (const ScenarioEntry& entry : state.scenarios) {
    if (entry.saved || !saving) scenarios.push_back({.yaml = *entry.yaml, .enabled = entry.on && !saving});
  }
  for (const RuleEntry& entry : state.rules) {
    if (entry.saved || !saving) rules.push_back({.yaml = *entry.yaml, .enabled = entry.on});
  }
  return config::write_rules_file(scenarios, rules);
}

void Catalogue::save(const State& next) {
  std::string text = write(next, /*saving=*/true);
  if (text == as_saved_) return;
  if (text.size() > config::kMaxFileSize)
    throw UsageError("the saved rules would be larger than the limit of " + format_size(config::kMaxFileSize));
  if (std::filesystem::exists(*file_) && read_file(*file_) != on_disk_) {
    throw SetupError(fmt::format(
        "{} has been changed by something else, and mishap will not overwrite it; restart the server to load it",
        file_->string()));
  }
  replace_file(*file_, text, 0600, Durability::SurvivesPowerLoss);
  on_disk_ = as_saved_ = std::move(text);
}

void Catalogue::commit(State next) {
  // The kernel is told what to trap before the command starts.
  const auto trapping = [](const State& state) {
    std::set<const faults::LiveScenario*> found;
    for (const ScenarioEntry& entry : state.scenarios) {
      if (entry.on && entry.thing->definition().breaks_syscalls()) found.insert(entry.thing.get());
    }
    return found;
  };
  if ((file_ || revision_ > 0) && trapping(next) != trapping(state_))
    throw Conflict("syscall faults are for mishap run, and stay as its command line gives them");
  if (file_) save(next);
  std::vector<std::shared_ptr<faults::LiveScenario>> all;
  std::vector<std::shared_ptr<faults::LiveScenario>> on;
  for (const ScenarioEntry& entry : next.scenarios) {
    all.push_back(entry.thing);
    if (!entry.on) continue;
    on.push_back(entry.thing);
    const auto same_definition = [&](const auto& known) { return &known->definition() == &entry.thing->definition(); };
    if (!file_ && std::ranges::none_of(ever_on_, same_definition)) ever_on_.push_back(entry.thing);
  }
  for (const Listing& guest : next.guests) {
    for (const auto* some : {&guest.parts, &guest.past}) all.insert(all.end(), some->begin(), some->end());
    on.insert(on.end(), guest.parts.begin(), guest.parts.end());
  }
  auto snapshot = std::make_shared<rules::Snapshot>(faults::Lineup(std::move(on)));
  for (const RuleEntry& entry : next.rules) {
    if (entry.on) snapshot->rules.push_back(entry.thing);
  }
  journal_.keep_logs_of(all);
  snapshot_ = std::move(snapshot);
  publish_(snapshot_);
  // Findings and the log may keep a scenario that has gone, but its responses are needed no more.
  for (const ScenarioEntry& entry : state_.scenarios) {
    if (contains(all, entry.thing)) continue;
    for (faults::LiveExperiment& experiment : entry.thing->experiments()) experiment.kept().clear();
  }
  state_ = std::move(next);
  ++revision_;
}

}  // namespace mishap::control
