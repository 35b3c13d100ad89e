#pragma once

#include <string>
#include <vector>

#include "faults/condition.hpp"
#include "faults/url_pattern.hpp"

namespace mishap::faults {

/// Which requests an experiment is about. It is judged in two steps, so that a body is read only when the rest fits.
struct Match {
  /// All must match.
  std::vector<UrlPattern> urls;
  /// Any may match; none means all. In upper case.
  std::vector<std::string> methods;
  /// Any may match; none means all. In lower case.
  std::vector<Glob> apps;
  /// All must hold.
  std::vector<Condition> conditions;

  bool matches_head(Subject& subject) const;
  bool needs_body() const;
  bool matches_body(Subject& subject) const;

  /// Whether any request to that origin could match.
  bool could_match(const http::Origin& origin) const;
  /// A pattern that the host of every match fits.
  const Glob& host() const;
  /// For people: "POST api.example.com/graphql, with 2 conditions".
  std::string describe() const;
};

}  // namespace mishap::faults
