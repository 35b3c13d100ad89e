#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/pace.hpp"
#include "faults/match.hpp"
#include "rules/rewrite.hpp"

/// The tools beside the faults. They share the faults' matcher, have no trigger, and apply to every match.
namespace mishap::rules {

struct Block {
  /// Nothing resets the connection.
  std::optional<int> status = 403;
};

struct MapLocal {
  int status = 200;
  http::Headers headers;
  std::string body;
  /// If given, it is read for each request, in place of `body`.
  std::filesystem::path file;

  Result<http::WholeResponse> response() const;
};

struct NetworkConditions {
  Duration latency{};
  /// Shared by all the requests that the rule matches. Null is no limit.
  std::shared_ptr<Pace> download;
  std::shared_ptr<Pace> upload;
};

struct Rule {
  std::string name;
  faults::Match match;
  std::variant<Block, Rewrite, MapLocal, NetworkConditions> action;

  /// As the file spells it.
  std::string_view kind() const { return kKinds.at(action.index()); }
  static constexpr auto kKinds = std::to_array<std::string_view>({"block", "rewrite", "map_local", "network"});
};

}  // namespace mishap::rules
