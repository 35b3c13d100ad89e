#include "explore/trial.hpp"

namespace mishap::explore {
namespace {

using Outcome = Trial::Outcome;

bool any(const Call&) { return true; }
bool reads(const Call& call) { return !call.writes; }

std::string unavailable(const Call& call, Duration) {
  return call.grpc ? R"({"grpc_status":"UNAVAILABLE"})" : R"({"http_status":503})";
}

std::string whole_seconds(Duration duration) {
  return fmt::format("{}s", std::chrono::ceil<std::chrono::seconds>(duration).count());
}

/// The expectation that a client with that finding breaks.
Json expectation_against(const std::string& kind) {
  if (kind == "ignored-retry-after") return {{"honors_retry_after", true}};
  if (kind == "no-backoff") return {{"min_backoff", "25ms"}};
  if (kind == "duplicate-write") return {{"idempotent", true}};
  if (kind == "no-timeout") return {{"gives_up_within", "120s"}};
  return {{"max_attempts", kind == "retry-storm" ? 5 : 1}};
}

/// Those about calls that a fault broke. The rest would be there without it.
Json findings_in(const Json& report) {
  Json found = Json::array();
  for (const Json& finding : report.at("findings")) {
    if (std::ranges::any_of(finding["timeline"]["attempts"],
                            [](const Json& attempt) { return attempt["injected"] == true; }))
      found.push_back(finding);
  }
  return found;
}

std::pair<Outcome, std::string> outcome_of(const Trial& trial, const RunReport& run) {
  if (run.json.is_null()) return {Outcome::Inconclusive, run.error};
  const Json& report = run.json;
  if (std::ranges::any_of(report["experiments"], [](const Json& experiment) { return experiment["fired"] == 0; }))
    return {Outcome::Inconclusive, "a fault never fired"};
  if (!run.timed_out && report["target_exit"] == 0) return {Outcome::Survived, ""};
  if (report["misses"] != 0)
    return {Outcome::Inconclusive,
            "it needed a host that is not in the recording; --live allows that" +
                (report["problems"].empty() ? "" : " (" + report["problems"][0]["message"].get<std::string>() + ")")};
  const std::string took = format_duration(Duration(report["duration_ns"].get<int64_t>()));
  if (run.timed_out)
    return trial.may_give_up ? std::pair(Outcome::Inconclusive, "it was still trying after " + took)
                             : std::pair(Outcome::Hung, "it had not ended after " + took);
  const int status = report["target_exit"];
  return {trial.may_give_up && status > 0 ? Outcome::GaveUp : Outcome::Failed,
          status > 0 ? fmt::format("exit status {}", status) : "a signal ended it"};
}

}  // namespace

std::span<const Fault> all_faults() {
  using Text = std::string;
  static constexpr auto kAll = std::to_array<Fault>({
      {"503", any, unavailable},
      {"429", [](const Call& call) { return !call.grpc; },
       [](const Call&, Duration) { return Text(R"({"http_status":429,"response_headers":{"Retry-After":1}})"); }},
      {"reset", any, [](const Call&, Duration) { return Text(R"("reset")"); }},
      {"drop", [](const Call& call) { return reads(call) && call.has_body && !call.streams; },
       [](const Call&, Duration) { return Text(R"("drop")"); }},
      {"truncate", [](const Call& call) { return reads(call) && call.gives_json; },
       [](const Call&, Duration) { return Text(R"("truncate")"); }},
      {"cutoff", [](const Call& call) { return call.streams; },
       [](const Call&, Duration) { return Text(R"({"stream_cutoff_tokens":1})"); }},
      {"lost-answer", [](const Call& call) { return call.writes; },
       [](const Call&, Duration) { return Text(R"({"reset":true,"after_origin":true})"); }},
      {"outage", any, unavailable, /*lasts=*/true},
      {"timeout", any,
       [](const Call&, Duration patience) {
         return fmt::format(R"({{"timeout":"{}"}})", whole_seconds(patience + 2s));
       }},
  });
  return kAll;
}

std::string Trial::name() const {
  std::string text;
  for (const Part& part : parts)
    text += fmt::format("{}{} on {}", text.empty() ? "" : " and ", part.fault->name, part.call.name);
  return text;
}

Json Trial::scenario(Duration patience) const {
  Json expect = Json::object();
  for (const Json& finding : findings) expect.update(expectation_against(finding["kind"]));
  if (outcome == Outcome::Hung) expect["gives_up_within"] = whole_seconds(patience);
  Json experiments = Json::array();
  for (const Part& part : parts) {
    Json& experiment = experiments.emplace_back(Json{{"match", *parse_json(part.call.match)}});
    const bool second_on_same_call = experiments.size() == 2 && parts.front().call.name == part.call.name;
    if (!part.fault->lasts) experiment["when"] = {{"nth", second_on_same_call ? 2 : 1}};
    experiment["fault"] = *parse_json(part.fault->written(part.call, patience));
    if (!expect.empty()) experiment["expect"] = expect;
  }
  return {{"name", printable(shorten(name(), 150))}, {"experiments", std::move(experiments)}};
}

bool Trial::take(RunReport report) {
  auto [latest, reason] = outcome_of(*this, report);
  Json found = report.json.is_null() ? Json::array() : findings_in(report.json);
  if (repeated) {
    if (latest != outcome) {
      reason = fmt::format(
          "the command is flaky: it {} once and {} once", kOutcomeNames.at(static_cast<size_t>(outcome)),
          latest == Outcome::Inconclusive ? "was inconclusive" : kOutcomeNames.at(static_cast<size_t>(latest)));
      latest = Outcome::Inconclusive;
    }
    const auto is_new = [&](const Json& one) {
      return std::ranges::none_of(findings, [&](const Json& old) { return old["kind"] == one["kind"]; });
    };
    std::erase_if(found.get_ref<Json::array_t&>(), is_new);
  }
  outcome = latest;
  why = std::move(reason);
  findings = std::move(found);
  run = std::move(report);
  // Only what will be shown is kept.
  Json shown = Json::array();
  for (const Json& call : run.json.is_null() ? shown : run.json["calls"]) {
    if (std::ranges::any_of(call["attempts"], [](const Json& attempt) { return attempt["injected"] == true; }) &&
        shown.size() < 2 * parts.size())
      shown.push_back(call);
  }
  run.json = {{"calls", shown}, {"duration_ns", run.json.is_null() ? Json(0) : run.json["duration_ns"]}};
  return (is_broken() || !findings.empty()) && !std::exchange(repeated, true);
}

Json Trial::to_json() const {
  Json faults = Json::array();
  for (const Part& part : parts) faults.push_back({{"call", part.call.name}, {"fault", part.fault->name}});
  const bool ran = !run.json.is_null();
  return {{"faults", std::move(faults)},
          {"outcome", kOutcomeNames.at(static_cast<size_t>(outcome))},
          {"why", why},
          {"duration_ms", ran ? milliseconds(Duration(run.json["duration_ns"].get<int64_t>())) : 0},
          {"findings", findings},
          {"calls", ran ? run.json["calls"] : Json::array()},
          {"output", is_broken() ? run.output : ""},
          {"repeat", repeat ? Json(*repeat) : Json()}};
}

}  // namespace mishap::explore
