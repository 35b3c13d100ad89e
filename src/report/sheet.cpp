#include "report/sheet.hpp"

#include <nlohmann/json.hpp>

#include "report/findings_text.hpp"

namespace mishap::report {
namespace {

using Tone = Sheet::Tone;

std::string text_at(const Json& object, const char* key) {
  const Json& value = object.at(key);
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : dump_json(value);
}

std::vector<const Json*> pointers_to(const Json& list) {
  std::vector<const Json*> pointers;
  for (const Json& item : list) pointers.push_back(&item);
  return pointers;
}

Sheet::Cell cell_for(const Json& trial, bool strict) {
  const std::string outcome = text_at(trial, "outcome");
  if (outcome == "failed" || outcome == "hung") return {.text = to_upper(outcome), .tone = Tone::Bad};
  if (!trial.at("findings").empty()) return {.text = "finding", .tone = strict ? Tone::Bad : Tone::Warning};
  return {.text = outcome, .tone = outcome == "survived" || outcome == "gave up" ? Tone::Good : Tone::Neutral};
}

}  // namespace

Sheet::Sheet(const Json& report)
    : code(static_cast<verdict::ExitCode>(report.at("exit_code").get<int>())),
      verdict(text_at(report, "verdict")),
      timelines(pointers_to(report.at("calls"))) {
  facts = {{"Command", shell_join(report.at("target").get<std::vector<std::string>>())},
           {"Time", format_duration(Duration(report.at("duration_ns").get<int64_t>()))},
           {"Seed", text_at(report, "seed")}};
  for (const Json& note : report.at("notes")) facts.emplace_back("Note", note.get<std::string>());
  report.contains("trials") ? add_exploration(report) : add_run(report);
}

void Sheet::add_run(const Json& report) {
  title = "mishap run: " + (text_at(report, "scenario").empty() ? "no scenario" : text_at(report, "scenario"));
  facts.emplace_back("Requests", text_at(report, "requests"));
  for (const Json& problem : report.at("problems")) facts.emplace_back("Problem", text_at(problem, "message"));
  const bool own_failure = report.at("target_exit") != 0 || code > verdict::ExitCode::CommandFailed;
  cases.push_back({.group = "command",
                   .name = facts.front().second,
                   .tone = own_failure ? Tone::Bad : Tone::Good,
                   .message = verdict,
                   .seconds = report.at("duration_ns").get<double>() / 1e9});

  const size_t first_experiment = cases.size();
  table = {{{"Scenario"}, {"Experiment"}, {"Matched"}, {"Fired"}}};
  for (const Json& experiment : report.at("experiments")) {
    const bool fired = experiment.at("fired") != 0;
    table.push_back({{text_at(experiment, "scenario")},
                     {text_at(experiment, "name")},
                     {text_at(experiment, "matched")},
                     {text_at(experiment, "fired")}});
    cases.push_back({.group = text_at(experiment, "scenario"),
                     .name = text_at(experiment, "name"),
                     .tone = fired ? Tone::Good : Tone::Neutral,
                     .message = fired ? "" : "it never fired"});
  }
  for (const Json& broken : report.at("broken_expectations")) {
    Case& one = cases.at(first_experiment + broken.at("experiment_index").get<size_t>());
    one.tone = Tone::Bad;
    one.message = "an expectation was broken";
    one.findings.push_back(&broken);
  }
  for (const Json& finding : report.at("findings")) {
    cases.push_back({.group = "findings",
                     .name = text_at(finding.at("timeline"), "call"),
                     .tone = report.at("strict") == true ? Tone::Bad : Tone::Warning,
                     .message = heading_of(finding),
                     .findings = {&finding}});
  }
}

void Sheet::add_exploration(const Json& report) {
  title = "mishap explore";
  facts.emplace_back("Runs", text_at(report, "runs"));
  add_matrix(report);
  for (const Json& trial : report.at("trials")) {
    std::vector<std::string> parts;
    for (const Json& part : trial.at("faults"))
      parts.push_back(text_at(part, "fault") + " on " + text_at(part, "call"));
    Case one{.group = parts.size() == 1 ? text_at(trial["faults"][0], "call") : "pairs",
             .name = fmt::format("{}", fmt::join(parts, ", and ")),
             .tone = cell_for(trial, report.at("strict") == true).tone,
             .message = text_at(trial, "outcome") + (text_at(trial, "why").empty() ? "" : ": " + text_at(trial, "why")),
             .detail = text_at(trial, "output"),
             .findings = pointers_to(trial.at("findings")),
             .timelines = pointers_to(trial.at("calls")),
             .seconds = trial.at("duration_ms").get<double>() / 1000};
    if (!trial.at("repeat").is_null()) one.detail += "$ " + text_at(trial, "repeat") + "\n";
    cases.push_back(std::move(one));
  }
}

void Sheet::add_matrix(const Json& report) {
  std::vector<std::string> faults;
  std::map<std::string, std::map<std::string, Cell>> cells;
  for (const Json& trial : report.at("trials")) {
    const Json& part = trial.at("faults").at(0);
    if (trial["faults"].size() != 1) continue;
    if (!contains(faults, text_at(part, "fault"))) faults.push_back(text_at(part, "fault"));
    cells[text_at(part, "call")][text_at(part, "fault")] = cell_for(trial, report.at("strict") == true);
  }
  const auto order = report.at("faults").get<std::vector<std::string>>();
  std::ranges::sort(faults, {}, [&](const std::string& fault) { return std::ranges::find(order, fault); });
  table = {{{"Call"}}};
  for (const std::string& fault : faults) table.front().push_back({fault});
  for (const Json& call : report.at("explored")) {
    if (!cells.contains(call)) continue;
    std::vector<Cell>& row = table.emplace_back(1, Cell{call});
    for (const std::string& fault : faults) row.push_back(cells[call][fault]);
  }
}

}  // namespace mishap::report
