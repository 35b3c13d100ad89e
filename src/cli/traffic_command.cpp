#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "cli/remote_commands.hpp"
#include "report/findings_text.hpp"

namespace mishap::cli {
namespace {

std::string time_of(const Json& request) {
  return format_duration(from_seconds(request["duration_ms"].get<double>() / 1000));
}

/// What there is to say besides the status.
std::string notes_on(const Json& request) {
  std::vector<std::string> notes;
  if (!request["scenario"].is_null()) notes.push_back("[" + cell(request["scenario"]) + "]");
  for (const Json& rule : request["rules"]) notes.push_back("[rule " + cell(rule) + "]");
  if (const std::string what = cell(request[request["failure"].is_null() ? "fault" : "failure"]); !what.empty())
    notes.push_back(what);
  if (request["in_flight"] == true) notes.emplace_back("(in flight)");
  return fmt::format("{}", fmt::join(notes, " "));
}

std::string request_line(const Json& request) {
  std::string line = cell(request["method"]) + " " + cell(request["url"]);
  for (const Json& operation : request["operations"]) line += " " + cell(operation);
  return line;
}

std::string message(const std::string& first_line, const Json& headers, const Json& content) {
  std::string text = "\n" + first_line + "\n";
  for (const Json& header : headers) text += cell(header["name"]) + ": " + cell(header["value"]) + "\n";
  if (content.is_null() || content["size"] == 0) return text;
  text += "\n" + (content.contains("encoding")
                      ? fmt::format("({} bytes that are not text; --json has them)", cell(content["size"]))
                      : printable_lines(content["text"].get<std::string>()));
  if (!text.ends_with('\n')) text += '\n';
  return text + (content.contains("comment") ? "(" + cell(content["comment"]) + ")\n" : "");
}

void print_request(const Json& entry, const RemoteFlags& flags) {
  if (printed_as_json(entry, flags)) return;
  print(table({{"#" + cell(entry["number"]), cell(entry["app"]), time_of(entry), notes_on(entry)}}));
  const Json& request = entry["request"];
  print(message(fmt::format("{} {} {}", cell(request["method"]), cell(request["url"]), cell(request["httpVersion"])),
                request["headers"], request.value("postData", Json())));
  if (const Json& response = entry["response"]; !response.is_null()) {
    print(message(
        fmt::format("{} {} {}", cell(response["httpVersion"]), cell(response["status"]), cell(response["statusText"])),
        response["headers"], response["content"]));
  }
}

}  // namespace

void list_traffic(const RemoteFlags& flags) {
  const api::Client client = server();
  const Json requests = client.call("GET", {"traffic"}, flags.query);
  if (printed_as_json(requests, flags)) return;
  std::vector<std::vector<std::string>> rows{{"#", "App", "Status", "Size", "Time", "Request"}};
  for (const Json& request : requests) {
    rows.push_back({cell(request["number"]), cell(request["app"]),
                    request["status"].is_null() ? "-" : cell(request["status"]), cell(request["size"]),
                    time_of(request), shorten(request_line(request), 120) + "  " + notes_on(request)});
  }
  print(!requests.empty()     ? table(rows)
        : flags.query.empty() ? "Nothing has been captured. Start your app after: eval \"$(mishap env)\"\n"
                              : "No captured request matches.\n");
  // A client that does not trust the CA leaves no request to list.
  if (!requests.empty() || !flags.query.empty()) return;
  const Json status = client.call("GET", {"status"});
  for (const auto& [problem, count] : status["problems"].get_ref<const Json::object_t&>())
    print_error("the proxy has noted: " + problem);
}

void show_request(const RemoteFlags& flags) { print_request(server().call("GET", {"traffic", flags.name}), flags); }

void repeat_request(const RemoteFlags& flags) {
  print_request(server().call("POST", {"traffic", flags.name, "repeat"}, flags.query), flags);
}

void compose_request(const RemoteFlags& flags) {
  Json request{{"url", flags.name}};
  if (flags.fields.contains("method")) request["method"] = flags.fields.at("method");
  if (const auto data = flags.fields.find("data"); data != flags.fields.end()) {
    request["body_base64"] =
        base64_encode(data->second.starts_with('@') ? read_input(data->second.substr(1)) : data->second);
  }
  for (std::string_view header : flags.headers) {
    if (!header.contains(':')) throw UsageError("--header: write it as 'Name: value'");
    const std::string name(trim(take_until(header, ':')));
    request["headers"][name].push_back(trim(header));
  }
  print_request(server().call("POST", {"traffic"}, flags.query, dump_json(request)), flags);
}

void export_traffic(const RemoteFlags& flags) { download("traffic.har", flags.query, flags.file); }

void count_traffic(const RemoteFlags& flags) {
  const Json counts = server().call("POST", {"traffic", "count"}, {}, flags.name);
  if (!printed_as_json(counts, flags))
    print(fmt::format("{} of {} captured requests would match\n", cell(counts["matching"]), cell(counts["captured"])));
}

void list_findings(const RemoteFlags& flags) {
  const Json judged = server().call("GET", {"findings"});
  if (printed_as_json(judged, flags)) return;
  const report::Style style(STDOUT_FILENO, Environment::inherited());
  const std::string text =
      report::findings_text(judged["broken_expectations"], style) + report::findings_text(judged["findings"], style);
  print(text.empty() ? "No findings.\n" : text);
}

void clear_traffic(const RemoteFlags& flags) {
  printed_as_json(server().call("DELETE", {"traffic"}, flags.query), flags);
}

}  // namespace mishap::cli
