#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "base/base64.hpp"
#include "config/read_fault.hpp"
#include "config/read_match.hpp"
#include "faults/written_response.hpp"
#include "traffic/record_json.hpp"
#include "verdict/judgement_json.hpp"

namespace mishap::api {
namespace {

using config::Node;

/// Longer than a timeout fault's default, so that Repeat sees it through.
constexpr Duration kDefaultPatience = 60s;

control::TrafficFilter read_filter(const Call& call) {
  control::TrafficFilter filter{.only_broken = call.flag("broken"),
                                .only_in_flight = call.flag("in_flight"),
                                .limit = call.number("limit").value_or(SIZE_MAX)};
  if (const auto url = call.parameter("url"))
    filter.match.urls.push_back(from_flag("url", faults::UrlPattern::parse(*url)));
  if (const auto method = call.parameter("method")) filter.match.methods.push_back(to_upper(*method));
  if (const auto app = call.parameter("app")) filter.match.apps.emplace_back(to_lower(*app));
  if (const auto operation = call.parameter("operation")) {
    filter.match.conditions.push_back(
        from_flag("operation", faults::Condition::make(faults::Condition::On::Operation, *operation)));
  }
  std::string status = to_lower(call.parameter("status").value_or("*"));
  std::ranges::replace(status, 'x', '?');
  filter.status = Glob(status);
  return filter;
}

uint64_t number_in_path(const Call& call) {
  const auto number = parse_number<uint64_t>(call.name.substr(call.name.starts_with('#') ? 1 : 0));
  if (!number) throw UsageError("'" + shorten(call.name, 40) + "' is not a request's number");
  return *number;
}

Reply list_traffic(const Call& call) {
  Json all = Json::array();
  for (const auto& record : call.service.traffic(read_filter(call))) all.push_back(traffic::summarize(*record));
  return json_reply(all);
}

Reply clear(const Call& call) {
  call.service.capture().clear();
  call.service.judge().clear();
  return json_reply(Json::object());
}

Reply findings(const Call& call) {
  const verdict::Judgement judgement = call.service.judge().judgement();
  return json_reply({{"findings", verdict::to_json(judgement.findings)},
                     {"broken_expectations", verdict::to_json(judgement.broken_expectations)}});
}

Reply count(const Call& call) {
  const size_t matching = call.service.traffic({.match = config::read_match(call.document())}).size();
  return json_reply({{"matching", matching}, {"captured", call.service.traffic({}).size()}});
}

Task<Reply> send(const Call& call, proxy::OwnRequest request) {
  call.service.capture();  // Without it there would be nothing to show.
  const auto limit = call.parameter("timeout");
  const Duration patience = limit ? from_flag("timeout", parse_duration(*limit)) : kDefaultPatience;
  const uint64_t number = co_await proxy::send_own_request(call.context, std::move(request), patience);
  co_return json_reply(traffic::detail(*call.service.request(number)));
}

proxy::OwnRequest read_composed(const Node& node) {
  node.allow_only({"method", "url", "headers", "body", "body_base64"});
  const Node& url = node.require("url", "it is where the request goes");
  http::Location location = url.check(http::locate(url.text()));
  proxy::OwnRequest request{.origin = location.origin,
                            .app = std::make_shared<const std::vector<std::string>>(1, "mishap")};
  if (const Node* body = node.find("body")) request.body = body->text();
  if (const Node* encoded = node.find("body_base64")) {
    auto bytes = base64_decode(encoded->text());
    if (!bytes) encoded->fail("this is not base64");
    request.body = std::move(*bytes);
  }
  http::Request& head = request.head;
  head.target = std::move(location.target);
  head.method = request.body.empty() ? "GET" : "POST";
  if (const Node* method = node.find("method")) head.method = config::read_method(*method);
  head.headers.add("Host", request.origin.authority());
  if (const Node* headers = node.find("headers"))
    faults::override_headers(config::read_headers(*headers), head.headers);
  if (!request.body.empty() || (head.method != "GET" && head.method != "HEAD")) head.set_body_size(request.body.size());
  return request;
}

}  // namespace

std::vector<Route> traffic_routes() {
  const std::vector<std::string_view> filters{"url",    "method", "app",       "operation",
                                              "status", "broken", "in_flight", "limit"};
  return {
      {"GET", "traffic", filters, list_traffic},
      {"GET", "traffic.har", filters,
       [](const Call& call) { return json_reply(traffic::to_har(call.service.traffic(read_filter(call)))); }},
      {"DELETE", "traffic", {}, clear},
      {"GET", "findings", {}, findings},
      {"POST", "traffic/count", {}, count},
      {"GET",
       "traffic/*",
       {},
       [](const Call& call) { return json_reply(traffic::detail(*call.service.request(number_in_path(call)))); }},
      {"POST",
       "traffic/*/repeat",
       {"timeout"},
       nullptr,
       [](const Call& call) { return send(call, call.service.repeat_of(number_in_path(call))); }},
      {"POST",
       "traffic",
       {"timeout"},
       nullptr,
       [](const Call& call) { return send(call, read_composed(call.document())); }},
  };
}

}  // namespace mishap::api
