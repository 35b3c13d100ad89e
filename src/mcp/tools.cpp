#include "mcp/tools.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/client.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace mishap::mcp {
namespace {

using Query = api::Client::Query;

/// An assistant's context is small.
constexpr const char* kDefaultLimit = "50";
constexpr size_t kLongestBody = 16 * kKiB;

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : dump_json(value); }

std::string required(const Json& arguments, const char* key) {
  if (!arguments.contains(key)) throw UsageError(fmt::format("'{}' is missing", key));
  return text_of(arguments[key]);
}

Query query_of(const Json& arguments, std::initializer_list<const char*> keys, Query query = {}) {
  for (const char* key : keys) {
    if (arguments.contains(key)) query[key] = text_of(arguments[key]);
  }
  return query;
}

void check_against(const Json& schema, const Json& arguments) {
  if (!arguments.is_object()) throw UsageError("the arguments must be an object");
  std::vector<std::string_view> keys;
  for (const auto& [key, ignored] : schema["properties"].get_ref<const Json::object_t&>()) keys.emplace_back(key);
  for (const auto& [key, ignored] : arguments.get_ref<const Json::object_t&>()) {
    if (!contains(keys, key)) throw UsageError(unknown_name("argument", key, keys));
  }
  const auto actions = schema["properties"]["action"]["enum"].get<std::vector<std::string_view>>();
  if (const std::string action = required(arguments, "action"); !contains(actions, action))
    throw UsageError(unknown_name("action", action, actions));
}

std::string definition_in(Json arguments) {
  for (const char* key : {"action", "name", "on"}) arguments.erase(key);
  if (arguments.contains("definition") && arguments.size() == 1) return text_of(arguments["definition"]);
  if (!arguments.contains("template") && !arguments.contains("request"))
    throw UsageError("give 'template', or 'definition' alone, or 'request' alone");
  return dump_json(arguments);
}

Json failure_scenarios(const Json& arguments, const api::Client& server) {
  const std::string action = required(arguments, "action");
  if (action == "list") return {{"scenarios", server.call("GET", {"scenarios"})}};
  if (action == "templates") return {{"templates", server.call("GET", {"templates"})}};
  if (action == "create")
    return server.call("POST", {"scenarios"}, query_of(arguments, {"name", "on"}), definition_in(arguments));
  const std::string name = required(arguments, "name");
  if (action == "update") return server.call("PUT", {"scenarios", name}, {}, definition_in(arguments));
  if (action == "log")
    return {{"log", server.call("GET", {"scenarios", name, "log"},
                                query_of(arguments, {"limit"}, {{"limit", kDefaultLimit}}))}};
  return action == "delete" ? server.call("DELETE", {"scenarios", name})
                            : server.call("POST", {"scenarios", name, action});
}

Json traffic(const Json& arguments, const api::Client& server) {
  if (arguments["action"] == "list") {
    return {
        {"requests", server.call("GET", {"traffic"},
                                 query_of(arguments, {"url", "method", "app", "operation", "status", "broken", "limit"},
                                          {{"limit", kDefaultLimit}}))}};
  }
  Json request = server.call("GET", {"traffic", required(arguments, "number")});
  for (const char* place : {"/request/postData/text", "/response/content/text"}) {
    if (const Json::json_pointer body(place); request.contains(body))
      request[body] = shorten(text_of(request[body]), kLongestBody);
  }
  return request;
}

Json result_with(std::string text, bool failed) {
  return {{"content", Json::array({Json{{"type", "text"}, {"text", std::move(text)}}})}, {"isError", failed}};
}

}  // namespace

Json describe_tools() {
  static constexpr auto kFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "tools.inc"
  });
  return Json::parse(kFiles.front().second);
}

std::optional<Json> call_tool(std::string_view name, const Json& arguments, const Environment& environment) {
  for (const Json& tool : describe_tools()) {
    if (tool["name"] != name) continue;
    try {
      check_against(tool["inputSchema"], arguments);
      Json answer = (name == "traffic" ? traffic : failure_scenarios)(arguments, api::Client(environment));
      Json result = result_with(dump_json(answer), /*failed=*/false);
      result["structuredContent"] = std::move(answer);
      return result;
    } catch (const std::exception& error) {
      return result_with(error.what(), /*failed=*/true);
    }
  }
  return std::nullopt;
}

}  // namespace mishap::mcp
