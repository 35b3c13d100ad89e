#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/remote_commands.hpp"
#include "report/style.hpp"

namespace mishap::cli {
namespace {

using Query = api::Client::Query;

void print_scenarios(const Json& scenarios) {
  const report::Style style(STDOUT_FILENO, Environment::inherited());
  for (const Json& scenario : scenarios) {
    print(fmt::format("{}  {}{}\n", scenario["on"] == true ? style.green("on ") : style.dim("off"),
                      style.bold(cell(scenario["name"])), scenario["saved"] == true ? "" : "  (not saved)"));
    for (const Json& experiment : scenario["experiments"]) {
      print(fmt::format("     {} matched, {} broken: {} {}\n", cell(experiment["matched"]), cell(experiment["fired"]),
                        cell(experiment["name"]),
                        style.dim(fmt::format("({}, on {})", cell(experiment["when"]), cell(experiment["match"])))));
    }
  }
}

/// The body that says what a scenario is made from. Adds the file's name to the query, for errors to give.
std::string source_of(const RemoteFlags& flags, Query& query) {
  const size_t sources = (flags.file.empty() ? 0 : 1) + flags.fields.count("template") + flags.fields.count("request");
  if (sources > 1) throw UsageError("give one of FILE, --template and --request");
  if (!flags.fields.contains("template") && flags.fields.size() > flags.fields.count("request")) {
    throw UsageError("--url, --operation and --provider go only with --template");
  }
  if (flags.file.empty()) return flags.fields.empty() ? "" : dump_json(flags.fields);
  query["file"] = flags.file == "-" ? "stdin" : flags.file;
  const std::string text = read_input(flags.file);
  return text.empty() ? "\n" : text;
}

std::vector<std::string> log_row(const Json& event) {
  return {event["request"].is_null() ? "c" + cell(event["connection"]) : "#" + cell(event["request"]),
          ordinal(event["match"].get<uint64_t>()), cell(event["experiment"]),
          cell(event["method"]) + " " + shorten(cell(event["url"]), 80), cell(event["result"])};
}

void follow_log(const RemoteFlags& flags) {
  std::string unread;
  server().stream("GET", {"events"}, {{"log", flags.name}}, "", [&](std::string_view piece) {
    unread += piece;
    std::string_view lines = std::string_view(unread).substr(0, unread.rfind('\n') + 1);
    const size_t whole = lines.size();
    while (!lines.empty()) {
      const std::string_view line = take_until(lines, '\n');
      const auto event = line.starts_with("data: ") ? parse_json(line.substr(6)) : std::nullopt;
      if (event) print(flags.json ? dump_json(*event) + "\n" : table({log_row(*event)}));
    }
    unread.erase(0, whole);
  });
}

}  // namespace

void list_scenarios(const RemoteFlags& flags) {
  const Json scenarios = server().call("GET", {"scenarios"});
  if (printed_as_json(scenarios, flags)) return;
  if (scenarios.empty())
    print("There are no scenarios. Try: mishap scenarios create --template flaky-api --url PATTERN --on\n");
  print_scenarios(scenarios);
}

void create_scenario(const RemoteFlags& flags) {
  Query query = flags.query;
  const std::string body = source_of(flags, query);
  if (body.empty()) throw UsageError("give a FILE, --template NAME or --request NUMBER");
  const Json scenario = server().call("POST", {"scenarios"}, query, body);
  if (!printed_as_json(scenario, flags)) print_scenarios(Json::array({scenario}));
}

void update_scenario(const RemoteFlags& flags) {
  Query query = flags.query;
  const std::string body = source_of(flags, query);
  if (body.empty() && query.empty()) throw UsageError("give a FILE, --template NAME or a new --name");
  const Json scenario = server().call("PUT", {"scenarios", flags.name}, query, body);
  if (!printed_as_json(scenario, flags)) print_scenarios(Json::array({scenario}));
}

void show_scenario(const RemoteFlags& flags) {
  const Json scenario = server().call("GET", {"scenarios", flags.name});
  if (printed_as_json(scenario, flags)) return;
  print(printable_lines(scenario.value("yaml", scenario["description"].get<std::string>() + "\n")));
}

void act_on(std::string_view kind, std::string_view verb, const RemoteFlags& flags) {
  const Json entry =
      verb == "delete" ? server().call("DELETE", {kind, flags.name}) : server().call("POST", {kind, flags.name, verb});
  if (!printed_as_json(entry, flags))
    print(fmt::format("{} is {}\n", cell(entry["name"]),
                      verb == "delete"  ? "deleted"
                      : verb == "reset" ? "reset, and " + state_of(entry)
                                        : state_of(entry)));
}

void move_scenario(const RemoteFlags& flags) {
  const Json scenarios = server().call("POST", {"scenarios", flags.name, "move"}, flags.query);
  if (!printed_as_json(scenarios, flags)) print_scenarios(scenarios);
}

void show_log(const RemoteFlags& flags) {
  if (flags.follow) return follow_log(flags);
  const Json events = server().call("GET", {"scenarios", flags.name, "log"}, flags.query);
  if (printed_as_json(events, flags)) return;
  std::vector<std::vector<std::string>> rows{{"#", "Match", "Fault", "Request", "Result"}};
  std::ranges::transform(events, std::back_inserter(rows), log_row);
  print(events.empty() ? "Nothing has matched since it was switched on.\n" : table(rows));
}

}  // namespace mishap::cli
