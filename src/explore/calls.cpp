#include "explore/calls.hpp"

#include "http/events.hpp"

#include "http/redact.hpp"
#include "net/socket.hpp"
#include "traffic/record_subject.hpp"
#include "verdict/request_traits.hpp"

namespace mishap::explore {
namespace {

constexpr size_t kPromptShown = 32;

/// A server that the command starts for itself has another port in each run, and is gone when the command is.
bool was_commands_own(const http::Origin& origin) {
  if (!net::is_loopback_host(origin.host)) return false;
  const auto is_taken = [&](int family) {
    const auto probe = net::listen_on(net::Address::loopback(family, origin.port));
    return !probe && (probe.error() == EADDRINUSE || probe.error() == EACCES);
  };
  return !is_taken(AF_INET) && !is_taken(AF_INET6);
}

/// Adds a condition, and a word to the call's name.
void narrow(Call& call, std::vector<std::string>& conditions, std::string condition, std::string_view word) {
  conditions.push_back(std::move(condition));
  call.name.append(" ").append(word);
}

void narrow_to_prompt(Call& call, std::vector<std::string>& conditions, JsonView body) {
  if (const std::string_view model = body["model"].text(); !model.empty())
    narrow(call, conditions, fmt::format(R"({{"json":"/model","is":{}}})", json_quote(model)), shorten(model, 60));
  for (const std::string_view pointer :
       {"/system", "/system/0/text", "/instructions", "/systemInstruction/parts/0/text", "/messages/0/content",
        "/messages/0/content/0/text", "/contents/0/parts/0/text", "/input/0/content"}) {
    const std::string_view prompt = trim(body.at(pointer).text());
    if (prompt.empty()) continue;
    // Whole words, so that no character is cut; and none with a digit, since dates and ids differ from run to run.
    std::string_view start = prompt.substr(0, std::min(prompt.find_first_of("\n0123456789"), 2 * kPromptShown));
    if (start.size() == 2 * kPromptShown)
      start = start.substr(0, std::min(start.rfind(' '), start.size()) % (2 * kPromptShown));
    if (!trim(start).empty() && http::redact(start) == start)
      narrow(call, conditions, fmt::format(R"({{"json":"{}","contains":{}}})", pointer, json_quote(start)),
             fmt::format("\"{}\"", trim(start)));
    return;
  }
}

Call call_of(const traffic::Record& record, traffic::RecordSubject& subject, bool any_port) {
  const http::Origin& origin = record.origin;
  const std::string path = http::fold_ids(subject.path());
  const std::string place = any_port ? http::bracketed(origin.host) : origin.authority();
  Call call{.name = fmt::format("{} {}{}", record.request.method, place, http::redact(path)),
            .writes = verdict::is_write(subject),
            .grpc = record.request.is_grpc()};
  std::vector<std::string> conditions;
  if (!subject.operations().empty()) {
    narrow(call, conditions, fmt::format(R"({{"operation":{}}})", json_quote(subject.operations().front())),
           subject.operations().front());
  } else if (verdict::is_llm_call(subject.path())) {
    narrow_to_prompt(call, conditions, subject.json());
  }
  std::string url = fmt::format("{}://{}", origin.scheme(), any_port ? place : origin.host_port());
  for (const char c : path) url += c == '%' || c == '?' || c == '#' ? http::percent_encode({&c, 1}) : std::string(1, c);
  call.match = fmt::format(R"({{"url":{},"method":{}{}}})", json_quote(url), json_quote(record.request.method),
                           conditions.empty() ? "" : fmt::format(R"(,"conditions":[{}])", fmt::join(conditions, ",")));
  return call;
}

}  // namespace

std::vector<Call> calls_in(const traffic::Records& records, const std::optional<std::string>& url,
                           const traffic::Recording* replay) {
  const faults::UrlPattern wanted = from_flag("--url", faults::UrlPattern::parse(url.value_or("*")));
  std::vector<Call> calls;
  StringMap<size_t> positions;
  StringMap<bool> own_servers;
  for (const auto& record : records) {
    traffic::RecordSubject subject(*record);
    if (!wanted.matches(subject) || record->request.is_cors_preflight() || !subject.path().starts_with('/')) continue;
    const auto [own, is_new_server] = own_servers.try_emplace(record->origin.url());
    if (is_new_server)
      own->second = (replay == nullptr || !replay->has_origin(record->origin)) && was_commands_own(record->origin);
    Call found = call_of(*record, subject, own->second);
    const auto [position, is_new] = positions.try_emplace(found.name, calls.size());
    if (is_new && record->response) {
      const std::string type = record->response->media_type();
      found.has_body = record->response_body.size > 1;
      found.streams = http::event_format_of(*record->response) != http::EventFormat::None &&
                      !record->response->is_grpc() && !record->response->switches_protocols();
      found.gives_json = found.has_body && !found.streams && type.ends_with("json");
    }
    if (is_new) calls.push_back(std::move(found));
    ++calls[position->second].requests;
  }
  return calls;
}

}  // namespace mishap::explore
