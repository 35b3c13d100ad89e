#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "config/rules_file.hpp"
#include "control/errors.hpp"
#include "rules/snapshot.hpp"
#include "traffic/journal.hpp"

namespace mishap::control {

/// A scenario or a rule in the catalogue.
template <class Thing>
struct Entry {
  std::string name;
  config::Node source;
  std::shared_ptr<const std::string> yaml;
  std::shared_ptr<Thing> thing;
  bool on = false;
  /// Those from --config and --tools last only as long as the process.
  bool saved = true;
};
using ScenarioEntry = Entry<faults::LiveScenario>;
using RuleEntry = Entry<const rules::Rule>;

/// A line in the list of scenarios: one of the catalogue's, or a guest's, such as a Toxiproxy proxy.
struct Listing {
  std::string name;
  std::string description;
  bool on = false;
  bool saved = false;
  bool guest = false;
  /// A guest has one for each experiment, since they come and go one by one.
  std::vector<std::shared_ptr<faults::LiveScenario>> parts;
  /// Those that have gone, and whose logs are still kept.
  std::vector<std::shared_ptr<faults::LiveScenario>> past;

  std::vector<const faults::LiveScenario*> log_owners() const;
};

/// The scenarios and rules of one proxy. A change is on disk and with every worker when its call returns, or it throws
/// and nothing has changed. One thread uses it.
class Catalogue : Pinned {
 public:
  using Publish = std::function<void(std::shared_ptr<const rules::Snapshot>)>;

  /// With a `file`, it loads that and saves to it. `given` is what the command line adds.
  Catalogue(std::optional<std::filesystem::path> file, config::RulesFile given, uint64_t seed,
            traffic::Journal& journal, Publish publish);

  const std::vector<ScenarioEntry>& scenarios() const { return state_.scenarios; }
  const std::vector<RuleEntry>& rules() const { return state_.rules; }
  /// Names are compared as slugs. These and every change throw NotFound.
  const ScenarioEntry& scenario(std::string_view name) const;
  const RuleEntry& rule(std::string_view name) const;
  /// Scenarios and then guests.
  std::vector<Listing> listings() const;
  Listing listing(std::string_view name) const;
  /// `name`, with a number after it if that is needed to make it new.
  std::string free_scenario_name(const std::string& name) const;
  const std::shared_ptr<const rules::Snapshot>& snapshot() const { return snapshot_; }
  /// Goes up with each change.
  uint64_t revision() const { return revision_; }

  void add(config::ScenarioDefinition definition);
  void update(std::string_view name, config::ScenarioDefinition definition);
  /// Switching on restarts its counts, even if it is on.
  void switch_scenario(std::string_view name, bool on);
  void reset(std::string_view name);
  /// `position` counts from 1.
  void move(std::string_view name, size_t position);
  void remove_scenario(std::string_view name);

  /// Replaces the guests. They are tried after the scenarios, are never saved, and cannot be changed through this.
  void host(std::vector<Listing> guests);

  void add(config::RuleDefinition definition);
  void update(std::string_view name, config::RuleDefinition definition);
  void switch_rule(std::string_view name, bool on);
  void remove_rule(std::string_view name);

  std::string export_all() const { return write(state_, /*saving=*/false); }
  struct Imported {
    std::vector<std::string> added;
    /// Those that were there already, word for word.
    std::vector<std::string> skipped;
  };
  /// Adds, renaming where a name is taken. Scenarios come in off.
  Imported import(config::RulesFile file);

  /// With no file: each definition that has ever been on, whose totals make a run's verdict.
  const std::vector<std::shared_ptr<const faults::LiveScenario>>& ever_on() const { return ever_on_; }

 private:
  struct State {
    std::vector<ScenarioEntry> scenarios;
    std::vector<RuleEntry> rules;
    std::vector<Listing> guests;
  };

  ScenarioEntry entry_for(config::ScenarioDefinition definition) const;
  void restart(ScenarioEntry& entry) const;
  template <class SomeState>
  static auto own_scenario(SomeState& state, std::string_view name);
  static std::string write(const State& state, bool saving);
  void save(const State& next);
  void commit(State next);

  std::optional<std::filesystem::path> file_;
  uint64_t seed_;
  traffic::Journal& journal_;
  Publish publish_;
  State state_;
  std::shared_ptr<const rules::Snapshot> snapshot_;
  /// What the file held when it was last read or written, and what would be written for `state_`.
  std::string on_disk_;
  std::string as_saved_;
  uint64_t revision_ = 0;
  std::vector<std::shared_ptr<const faults::LiveScenario>> ever_on_;
};

}  // namespace mishap::control
