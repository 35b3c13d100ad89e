#include "mcp/server.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "mcp/tools.hpp"

namespace mishap::mcp {
namespace {

/// In this revision every request names its version. In the earlier ones a handshake settles it.
constexpr const char* kStateless = "2026-07-28";
constexpr auto kWithHandshake = std::to_array<std::string_view>({"2025-11-25", "2025-06-18"});
constexpr const char* kInstructions =
    "mishap breaks an app's HTTP requests on purpose. It needs `mishap serve` to be running, and the app to be started "
    "after "
    "`eval \"$(mishap env)\"`. Find a request with the traffic tool, create a scenario for it, switch it on, have the "
    "app run, and read the log.";

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kUnsupportedVersion = -32022;

/// A result, or JSON-RPC's error object.
using Outcome = std::expected<Json, Json>;

Outcome error(int code, std::string_view message) {
  return std::unexpected(Json{{"code", code}, {"message", message}});
}
Json server_info() { return {{"name", "mishap"}, {"version", version()}}; }
Json capabilities() { return {{"tools", Json::object()}}; }
Json supported_versions() { return Json::array({kStateless, kWithHandshake[0], kWithHandshake[1]}); }

Json member(const Json& object, const char* key, const Json& otherwise = nullptr) {
  return object.contains(key) ? object[key] : otherwise;
}
std::string text_member(const Json& object, const char* key) {
  return member(object, key).is_string() ? object[key].get<std::string>() : "";
}

Outcome answer_about_tools(std::string_view method, const Json& params, const Environment& environment) {
  if (method == "tools/list") return Json{{"tools", describe_tools()}};
  if (method != "tools/call") return error(kMethodNotFound, "Method not found");
  auto result = call_tool(text_member(params, "name"), member(params, "arguments", Json::object()), environment);
  return result ? Outcome(std::in_place, std::move(*result)) : error(kInvalidParams, "Unknown tool");
}

Outcome answer_stateless(std::string_view method, const Json& params, const Environment& environment) {
  if (!params["_meta"].contains("io.modelcontextprotocol/clientCapabilities"))
    return error(kInvalidParams, "_meta lacks the client's capabilities");
  Outcome outcome = method == "server/discover"
                        ? Outcome(std::in_place, Json{{"supportedVersions", supported_versions()},
                                                      {"capabilities", capabilities()},
                                                      {"instructions", kInstructions}})
                        : answer_about_tools(method, params, environment);
  if (!outcome) return outcome;
  outcome->update({{"resultType", "complete"}, {"_meta", {{"io.modelcontextprotocol/serverInfo", server_info()}}}});
  if (method != "tools/call") outcome->update({{"ttlMs", 3'600'000}, {"cacheScope", "public"}});
  return outcome;
}

Outcome answer(std::string_view method, const Json& params, const Environment& environment) {
  const std::string named = text_member(member(params, "_meta"), "io.modelcontextprotocol/protocolVersion");
  if (named == kStateless) return answer_stateless(method, params, environment);
  if (!named.empty() && !contains(kWithHandshake, named)) {
    Outcome refusal = error(kUnsupportedVersion, "Unsupported protocol version");
    refusal.error()["data"] = {{"supported", supported_versions()}, {"requested", named}};
    return refusal;
  }
  if (method == "ping") return Json::object();
  if (method == "server/discover") return error(kInvalidParams, "_meta lacks the protocol version");
  if (method != "initialize") return answer_about_tools(method, params, environment);
  const std::string asked = text_member(params, "protocolVersion");
  return Json{{"protocolVersion", contains(kWithHandshake, asked) ? asked : kWithHandshake.front()},
              {"capabilities", capabilities()},
              {"serverInfo", server_info()},
              {"instructions", kInstructions}};
}

}  // namespace

void serve(const Environment& environment) {
  for (std::string line; std::getline(std::cin, line);) {
    if (trim(line).empty()) continue;
    const std::optional<Json> message = parse_json(line);
    const Json id = message ? member(*message, "id") : Json();
    const std::string method = message ? text_member(*message, "method") : "";
    // Notifications get no answer, and nor do answers.
    if (message && (method.empty() ? message->contains("result") || message->contains("error") : id.is_null()))
      continue;
    const Outcome outcome = !message         ? error(kParseError, "Parse error")
                            : method.empty() ? error(kInvalidRequest, "Invalid request")
                                             : answer(method, member(*message, "params"), environment);
    const Json reply{
        {"jsonrpc", "2.0"}, {"id", id}, {outcome ? "result" : "error", outcome ? *outcome : outcome.error()}};
    if (!write_all(STDOUT_FILENO, dump_json(reply) + "\n")) return;
  }
}

}  // namespace mishap::mcp
