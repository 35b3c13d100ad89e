#include "traffic/record_json.hpp"

#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "base/file.hpp"
#include "base/timestamp.hpp"
#include "base/version.hpp"
#include "http/coding.hpp"
#include "http/redact.hpp"
#include "traffic/record_subject.hpp"

namespace mishap::traffic {
namespace {

/// Room for what real bodies compress to, and none for a bomb.
size_t most_decoded(const CapturedBody& body) { return std::clamp(body.bytes.size() * 100, 4 * kMiB, 256 * kMiB); }

std::string shown(std::string_view text, Credentials credentials) {
  return credentials == Credentials::Kept ? std::string(text) : http::redact(text);
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
std::string url_of(const Record& record) { return record.origin.url() + http::redact(record.request.target); }

std::string_view version_of(const http::Head& head) {
  constexpr auto kNames = std::to_array<std::string_view>({"HTTP/1.0", "HTTP/1.1", "HTTP/2"});
  return kNames.at(static_cast<size_t>(head.version));
}

Json headers_of(const http::Headers& headers, Credentials credentials) {
  Json list = Json::array();
  for (const http::Field field : headers)
    list.push_back({{"name", field.name},
                    {"value", credentials == Credentials::Kept ? std::string(field.value)
                                                               : http::redact_value(field.name, field.value)}});
  return list;
}

/// Such a body may hold credentials even if it is not valid UTF-8. Any other is left as it is.
bool is_meant_as_text(const http::Head& head) {
  const std::string type = head.media_type();
  return type.starts_with("multipart/") || type.starts_with("text/") || type.ends_with("urlencoded") ||
         type.ends_with("json") || type.ends_with("xml");
}

/// In the form of HAR's `content`.
Json content_of(const http::Head& head, const CapturedBody& body, Credentials credentials) {
  auto coding = http::ContentCoding::of(head.headers);
  const Result<std::string> decoded = coding ? coding->decode(body.bytes, most_decoded(body)) : fail(coding.error());
  Json content{{"size", body.size}, {"mimeType", head.headers.get("content-type")}, {"text", ""}};
  // What cannot be decoded cannot be searched for credentials either.
  if (!decoded) {
    content["comment"] = std::string(kBodyLeftOut) + decoded.error();
  } else if (is_utf8_text(*decoded, !body.is_whole())) {
    content["text"] = shown(*decoded, credentials);
  } else {
    content["text"] = base64_encode(is_meant_as_text(head) ? shown(*decoded, credentials) : *decoded);
    content["encoding"] = "base64";
  }
  if (body.bytes.size() < body.size)
    content["comment"] = std::string(kBodyCut) + format_size(body.bytes.size()) + " were kept";
  return content;
}

Json har_request(const Record& record) {
  Json query = Json::array();
  for (const auto& [name, value] : http::parse_query(http::query_of(record.request.target)))
    query.push_back({{"name", name}, {"value", http::redact_value(name, value)}});
  Json request{{"method", record.request.method},
               {"url", url_of(record)},
               {"httpVersion", version_of(record.request)},
               {"cookies", Json::array()},
               {"headers", headers_of(record.request.headers, Credentials::Redacted)},
               {"queryString", query},
               {"headersSize", -1},
               {"bodySize", record.request_body.size}};
  if (record.request_body.size > 0)
    request["postData"] = content_of(record.request, record.request_body, Credentials::Redacted);
  return request;
}

Json har_response(const Record& record, Credentials credentials) {
  http::Response none = http::Response::with_status(0);
  const http::Response& head = record.response ? *record.response : none;
  return {{"status", head.status},
          {"statusText", head.version == http::Version::Http2 ? "" : head.reason},
          {"httpVersion", version_of(head)},
          {"cookies", Json::array()},
          {"headers", headers_of(head.headers, credentials)},
          {"content", content_of(head, record.response_body, credentials)},
          {"redirectURL", http::redact(head.headers.get("location"))},
          {"headersSize", -1},
          {"bodySize", record.response_body.size},
          {"_trailers", headers_of(record.trailers, credentials)},
          {"_error", or_null(record.failure)}};
}

}  // namespace

Json summarize(const Record& record) {
  RecordSubject subject(record);
  return {{"number", record.number()},
          {"time", rfc3339(record.started, /*nanoseconds=*/true)},
          {"app", record.app && !record.app->empty() ? Json(record.app->front()) : Json()},
          {"method", record.request.method},
          {"url", url_of(record)},
          {"operations", subject.operations()},
          {"status", record.response ? Json(record.response->status) : Json()},
          {"size", record.response_body.size},
          {"duration_ms", milliseconds(record.duration)},
          {"in_flight", record.in_flight},
          {"scenario", or_null(record.scenario)},
          {"fault", or_null(record.fault)},
          {"failure", or_null(record.failure)},
          {"rules", record.rules}};
}

Json detail(const Record& record) {
  Json json = summarize(record);
  json["request"] = har_request(record);
  json["response"] = record.response ? har_response(record, Credentials::Redacted) : Json();
  return json;
}

Json to_har(const Records& records, Credentials credentials) {
  Json entries = Json::array();
  for (const auto& record : records) {
    const Duration wait = record->response ? record->attempt.answered - record->attempt.started : record->duration;
    entries.push_back(
        {{"startedDateTime", rfc3339(record->started, /*nanoseconds=*/true)},
         {"time", milliseconds(record->duration)},
         {"request", har_request(*record)},
         {"response", har_response(*record, credentials)},
         {"cache", Json::object()},
         {"timings", {{"send", 0}, {"wait", milliseconds(wait)}, {"receive", milliseconds(record->duration - wait)}}},
         {"_number", record->number()},
         {"_scenario", or_null(record->scenario)},
         {"_fault", or_null(record->fault)}});
  }
  return {{"log",
           {{"version", "1.2"},
            {"creator", {{"name", "mishap"}, {"version", version()}}},
            {"entries", std::move(entries)}}}};
}

void write_har(const std::filesystem::path& path, const Records& records) {
  write_private_file(path, dump_json(to_har(records), 1) + "\n");
}

Json to_json(const Event& event) {
  const auto number_if = [&](bool wanted) { return wanted ? Json(event.request->number()) : Json(); };
  const bool request = event.request->layer() == faults::Layer::Request;
  const bool syscall = event.request->layer() == faults::Layer::Syscall;
  return {{"scenario", event.experiment->scenario().definition().name},
          {"experiment", event.experiment->definition().name},
          {"fired", event.fired},
          {"timestamp", rfc3339(event.time, /*nanoseconds=*/true)},
          {"request", number_if(request)},
          {"connection", number_if(!request && !syscall)},
          {"pid", number_if(syscall)},
          {"match", event.match_number},
          {"method", event.request->method()},
          {"url", event.request->url()},
          {"result", event.result()}};
}

}  // namespace mishap::traffic
