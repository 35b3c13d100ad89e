#include "report/json_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "http/redact.hpp"
#include "report/summary.hpp"
#include "traffic/record_json.hpp"
#include "verdict/judgement_json.hpp"

namespace mishap::report {
namespace {

constexpr int kFormat = 1;
/// A body is repeated in every event, so a large one is cut.
constexpr size_t kLongestBody = 4 * kKiB;

Json faultkit_fault(const faults::Fault& fault, int status) {
  Json json{
      {"HTTPStatus", 0}, {"ResponseHeaders", nullptr}, {"ResponseBody", ""}, {"StreamCutoffTokens", 0}, {"Errno", ""}};
  if (const auto* respond = std::get_if<faults::Respond>(&fault.action)) {
    json["HTTPStatus"] = respond->response.head.status;
    for (const http::Field field : respond->written_headers) {
      json["ResponseHeaders"][std::string(field.name)] = http::redact_value(field.name, field.value);
    }
    if (respond->has_written_body) json["ResponseBody"] = http::redact(shorten(respond->response.body, kLongestBody));
  } else if (fault.is<faults::Compose>()) {
    json["HTTPStatus"] = status;
  } else if (const auto* cutoff = std::get_if<faults::Cutoff>(&fault.action)) {
    json["StreamCutoffTokens"] = cutoff->events;
  } else if (const auto* error = std::get_if<faults::Errno>(&fault.action)) {
    json["Errno"] = error->name;
  }
  return json;
}

Json events_of(const std::deque<traffic::Event>& events) {
  Json list = Json::array();
  for (const traffic::Event& event : events) {
    Json& entry = list.emplace_back(traffic::to_json(event));
    entry.update({{"host", event.request->origin().host},
                  {"path", event.request->path()},
                  {"fault", faultkit_fault(*event.fault, event.status)}});
    if (event.request->layer() == faults::Layer::Syscall) entry["syscall"] = event.request->method();
  }
  return list;
}

/// Names need not be unique, so each also has its experiment's place in the report's list.
Json broken_expectations_of(const verdict::RunResult& result) {
  const std::vector<verdict::Finding>& broken = result.judgement.broken_expectations;
  const std::vector<const faults::LiveExperiment*> all = result.experiments();
  Json list = verdict::to_json(broken);
  for (size_t i = 0; i < broken.size(); ++i)
    list[i]["experiment_index"] = std::ranges::find(all, broken[i].expected_by.get()) - all.begin();
  return list;
}

Json tunnels_by_host(const traffic::Observations& observed) {
  std::map<std::string, uint64_t> counts;
  for (const auto& [host_port, count] : observed.tunnels) counts[std::string(http::split_url(host_port).host)] += count;
  return counts;
}

}  // namespace

Json json_report(const verdict::RunResult& result) {
  std::vector<std::string_view> names;
  names.reserve(result.scenarios.size());
  for (const auto& scenario : result.scenarios) names.emplace_back(scenario->definition().name);
  Json experiments = Json::array();
  for (const faults::LiveExperiment* experiment : result.experiments()) {
    experiments.push_back({{"scenario", experiment->scenario().definition().name},
                           {"name", experiment->definition().name},
                           {"matched", experiment->totals().matched.load()},
                           {"fired", experiment->totals().fired.load()}});
  }
  Json problems = Json::array();
  for (const auto& [message, count] : result.observed.problems)
    problems.push_back({{"message", message}, {"count", count}});

  Json calls = Json::array();
  for (const verdict::Timeline& call : result.judgement.calls) calls.push_back(verdict::to_json(call));
  return {{"format", kFormat},
          {"scenario", fmt::format("{}", fmt::join(names, ", "))},
          {"target", result.command},
          {"duration_ns", result.outcome.duration.count()},
          {"target_exit", result.outcome.status},
          {"exit_code", static_cast<int>(result.exit_code())},
          {"verdict", explain_verdict(result)},
          {"strict", result.strict},
          {"seed", result.seed},
          {"requests", result.observed.requests},
          {"stand_in_replies", result.observed.stand_in_replies},
          {"replayed", result.observed.replayed},
          {"tunnels", tunnels_by_host(result.observed)},
          {"experiments", experiments},
          {"findings", verdict::to_json(result.judgement.findings)},
          {"broken_expectations", broken_expectations_of(result)},
          {"calls", std::move(calls)},
          {"problems", problems},
          {"mode", result.mode},
          {"notes", result.notes},
          {"events_dropped", result.observed.fired_dropped},
          {"events", events_of(result.observed.fired)},
          {"let_through", events_of(result.observed.let_through)}};
}

}  // namespace mishap::report
