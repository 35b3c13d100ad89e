#pragma once

#include <memory>
#include <vector>

#include "faults/lineup.hpp"
#include "rules/rule.hpp"

namespace mishap::rules {

/// Everything that is switched on. It never changes: workers are given a new one.
struct Snapshot {
  faults::Lineup lineup;
  std::vector<std::shared_ptr<const Rule>> rules;

  /// Whether a request to that host and port could match anything, with or without TLS.
  bool could_match(http::Origin origin) const {
    for (const bool tls : {false, true}) {
      origin.tls = tls;
      if (lineup.could_match(origin) ||
          std::ranges::any_of(rules, [&](const auto& rule) { return rule->match.could_match(origin); }))
        return true;
    }
    return false;
  }
};

}  // namespace mishap::rules
