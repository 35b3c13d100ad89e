#pragma once

#include <functional>
#include <string>
#include <vector>

#include "faults/condition.hpp"
#include "faults/url_pattern.hpp"

namespace mishap::faults {

/// Which requests an experiment is about. It is judged in two steps, so that a body is read only when the rest fits.
struct Match {
  using PathTest = std::function<bool(std::string_view path)>;

  /// All must match.
  std::vector<UrlPattern> urls;
  /// A provider's hosts, any of which may match; and which of its endpoints do, if not all.
  std::vector<UrlPattern> hosts;
  PathTest path_test;
  /// Any may match; none means all. In upper case.
  std::vector<std::string> methods;
  /// Any may match; none means all. In lower case.
  std::vector<Glob> apps;
  /// All must hold.
  std::vector<Condition> conditions;

  /// Otherwise a browser's CORS preflight matches only if `methods` names OPTIONS.
  bool takes_preflights = false;

  bool matches_head(Subject& subject) const;
  bool needs_body() const;
  bool matches_body(Subject& subject) const;

  /// Whether any request to that origin could match.
  bool could_match(const http::Origin& origin) const;
  /// The host of every match fits one of these.
  std::vector<Glob> host_patterns() const;
  /// For people: "POST api.example.com/graphql, with 2 conditions".
  std::string describe() const;
};

}  // namespace mishap::faults
