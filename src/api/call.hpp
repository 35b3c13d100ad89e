#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "config/node.hpp"
#include "control/service.hpp"

namespace mishap::api {

/// One authorised request to the API.
struct Call {
  control::Service& service;
  /// The control thread's.
  proxy::Context& context;
  /// What stood in the path for the route's `*`, decoded.
  std::string name;
  std::vector<http::Parameter> query;
  std::string body;

  control::Catalogue& catalogue() const { return service.catalogue(); }
  std::optional<std::string> parameter(std::string_view key) const;
  /// Each throws a UsageError that names the parameter.
  bool flag(std::string_view key) const;
  std::optional<uint64_t> number(std::string_view key) const;
  /// The body, as YAML or JSON. Errors give `?file=` as its name.
  config::Node document() const;
};

using Reply = http::WholeResponse;
Reply json_reply(const Json& value, int status = 200);

/// Adds a definition to what is said of a scenario or a rule: as JSON and YAML, with a `version` that changes when it
/// does.
Json with_definition(Json description, const config::Node& source);
/// Throws a Conflict if the call names a `version`, and that is not this definition's.
void require_version(const Call& call, const config::Node& source);

struct Route {
  std::string_view method;
  /// Below /api/. A `*` is one segment.
  std::string_view path;
  /// The query parameters that it takes.
  std::vector<std::string_view> parameters;
  /// Exactly one is given.
  Reply (*answer)(const Call& call) = nullptr;
  Task<Reply> (*answer_later)(const Call& call) = nullptr;
};

std::vector<Route> scenario_routes();
std::vector<Route> rule_routes();
std::vector<Route> traffic_routes();

/// Sends server-sent events until it is cancelled.
Task<> stream_events(const Call& call, stream::ClientStream& client);

}  // namespace mishap::api
