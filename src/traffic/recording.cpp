#include "traffic/recording.hpp"

#include "base/base64.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "http/events.hpp"
#include "http/redact.hpp"
#include "traffic/body_identity.hpp"
#include "traffic/record.hpp"

namespace mishap::traffic {
namespace {

constexpr size_t kLargestFile = 1024 * kMiB;

/// Browsers and clients differ in what they escape.
std::string line_of(std::string_view method, const http::Origin& origin, std::string_view target) {
  return fmt::format("{} {}{}", method, origin.url(), http::percent_decode(http::redact(target)));
}

std::string content_of_request(std::string_view range, std::string_view body) {
  return fmt::format("{}\n{}", range, canonical_body(body));
}

}  // namespace

/// Reads one entry.
class HarReader {
 public:
  HarReader(JsonView entry, std::string place) : entry_(entry), place_(std::move(place)) {}

  void add_to(Recording& recording) const {
    const std::string_view url = text("/request/url");
    if (!istarts_with(url, "http://") && !istarts_with(url, "https://")) return;  // Browsers list data: and the like.
    const http::UrlParts parts = http::split_url(url.substr(0, url.find('#')));
    const auto origin = http::Origin::from(parts);
    if (!origin) fail("/request/url", "this is not a valid URL");
    const std::string method = to_upper(text("/request/method"));
    const std::string line =
        line_of(method, *origin, (parts.target.starts_with('/') ? "" : "/") + std::string(parts.target));
    recording.origins_.insert(origin->url());
    recording.ports_.insert(origin->port);
    if (const std::string_view flaw = flaw_for(method); !flaw.empty()) {
      recording.unusable_[line] = flaw;
    } else {
      recording.entries_[line][content_of_request(range(), request_body())].responses.push_back(response_to(method));
    }
  }

 private:
  [[noreturn]] void fail(std::string_view pointer, std::string_view why) const {
    std::string path(pointer);
    std::ranges::replace(path, '/', '.');
    throw UsageError(fmt::format("{}{}: {}", place_, path, why));
  }

  std::string_view text(std::string_view pointer) const {
    if (!entry_.at(pointer).is_string()) fail(pointer, "this has to be a string");
    return entry_.at(pointer).text();
  }

  int status() const {
    const auto number = entry_.at("/response/status").number();
    if (!number || std::abs(*number) > 999) fail("/response/status", "this has to be a status");
    return static_cast<int>(*number);
  }

  bool is_stream() const {
    http::Response head;
    head.headers = headers_at("/response/headers");
    return http::event_format_of(head) != http::EventFormat::None;
  }

  std::string_view flaw_for(std::string_view method) const {
    const JsonView content = entry_.at("/response/content");
    const std::string_view error = entry_.at("/response/_error").text();
    // A client that has read all that it wants of a stream leaves.
    if (status() < 200 || (!error.empty() && !(error == kClientLeft && is_stream()))) return "it has no whole response";
    if (entry_["_scenario"].is_string()) return "a fault had broken it";
    const bool cut =
        content["comment"].text().starts_with(kBodyCut) || content["comment"].text().starts_with(kBodyLeftOut);
    const bool missing = !content["text"].is_string() && content["size"].number().value_or(0) > 0 &&
                         http::may_have_body(method, status());
    return cut || missing ? "its body was not kept whole" : "";
  }

  std::string content_at(const std::string& pointer) const {
    const JsonView content = entry_.at(pointer);
    if (!iequals(content["encoding"].text(), "base64")) return std::string(content["text"].text());
    auto bytes = base64_decode(content["text"].text());
    if (!bytes) fail(pointer + "/text", "this is not base64");
    return std::move(*bytes);
  }

  std::string_view range() const {
    for (const JsonView field : entry_.at("/request/headers").items()) {
      if (iequals(field["name"].text(), "range")) return field["value"].text();
    }
    return "";
  }

  std::string request_body() const {
    std::string body = content_at("/request/postData");
    if (!body.empty()) return body;
    for (const JsonView parameter : entry_.at("/request/postData/params").items())
      body.append(body.empty() ? "" : "&")
          .append(parameter["name"].text())
          .append("=")
          .append(parameter["value"].text());
    return body;
  }

  /// HAR holds bodies decoded, so the fields about their transport no longer apply.
  http::Headers headers_at(std::string_view pointer) const {
    constexpr auto kDropped = std::to_array<std::string_view>(
        {"content-encoding", "transfer-encoding", "connection", "keep-alive", "alt-svc"});
    http::Headers headers;
    for (const JsonView field : entry_.at(pointer).items()) {
      const std::string_view name = field["name"].text();
      if (name.starts_with(':') || contains(kDropped, to_lower(name))) continue;
      // Firefox joins cookies with line breaks.
      for (const std::string_view value : split(field["value"].text(), '\n')) {
        if (!http::is_token(name) || std::ranges::any_of(value, [](char c) { return is_control(c) && c != '\t'; }))
          fail(pointer, fmt::format("'{}' is not a valid header", shorten(name, 60)));
        headers.add(name, value);
      }
    }
    return headers;
  }

  http::WholeResponse response_to(std::string_view method) const {
    http::WholeResponse response{.body = content_at("/response/content"),
                                 .trailers = headers_at("/response/_trailers")};
    // For a 304, a browser gives the body that it had kept. Whoever replays it has none.
    response.head = http::Response::with_status(status() == 304 && !response.body.empty() ? 200 : status());
    response.head.headers = headers_at("/response/headers");
    if (!http::may_have_body(method, response.head.status)) {
      response.body.clear();
    } else if (response.body.empty() && response.trailers.empty() && response.head.is_grpc()) {
      response.head.body_size = 0;
    } else {
      response.head.set_body_size(response.head.headers.has("content-length") && response.trailers.empty()
                                      ? std::optional(response.body.size())
                                      : std::nullopt);
    }
    return response;
  }

  JsonView entry_;
  std::string place_;
};

Recording::Recording(std::string_view har, const std::string& file_name) {
  if (har.starts_with("\xef\xbb\xbf")) har.remove_prefix(3);
  const JsonDocument document(har);
  if (!document.root().exists()) throw UsageError(fmt::format("{}: {}", file_name, explain_json_error(har)));
  const JsonView entries = document.root()["log"]["entries"];
  if (!entries.is_array()) throw UsageError(file_name + ": this is not HAR, which has a list at log.entries");
  size_t index = 0;
  for (const JsonView entry : entries.items())
    HarReader(entry, fmt::format("{}: log.entries[{}]", file_name, index++)).add_to(*this);
}

std::shared_ptr<Recording> Recording::load(const std::filesystem::path& path) {
  return std::make_shared<Recording>(from_flag("--replay", read_file(path, kLargestFile)), path);
}

void Recording::take_missing_from(Recording& other) {
  for (auto& [line, bodies] : other.entries_) entries_[line].merge(bodies);
  origins_.merge(other.origins_);
  ports_.merge(other.ports_);
}

Recording::Replies* Recording::find(const faults::Subject& subject) {
  const auto bodies = entries_.find(line_of(subject.request().method, subject.origin(), subject.request().target));
  if (bodies == entries_.end() || !subject.body()) return nullptr;
  const auto replies = bodies->second.find(content_of_request(subject.request().headers.get("range"), *subject.body()));
  return replies == bodies->second.end() ? nullptr : &replies->second;
}

std::string Recording::explain_miss(const faults::Subject& subject) const {
  constexpr size_t kLongest = 200;
  constexpr int kNeighbours = 200;
  const std::string line = line_of(subject.request().method, subject.origin(), subject.request().target);
  const std::string shown = shorten(line, kLongest);
  const std::string lead = fmt::format("the recording has no answer to {}", shown);
  if (entries_.contains(line)) return lead + "; the nearest entry has that method and URL, with another body or range";
  if (const auto flaw = unusable_.find(line); flaw != unusable_.end())
    return lead + "; it has such an entry, but " + flaw->second;
  // Among its neighbours in the alphabet, so that a miss costs the same in a recording of any size.
  auto entry = entries_.lower_bound(line);
  for (int step = 0; step < kNeighbours && entry != entries_.begin(); ++step) --entry;
  std::pair<size_t, std::string> nearest(SIZE_MAX, "");
  for (int step = 0; step < 2 * kNeighbours && entry != entries_.end(); ++step, ++entry) {
    std::string candidate = shorten(entry->first, kLongest);
    nearest = std::min(nearest, {edit_distance(candidate, shown), candidate});
  }
  return lead + (entries_.empty() ? "; it is empty" : "; the nearest entry is " + nearest.second);
}

}  // namespace mishap::traffic
