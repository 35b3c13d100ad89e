#include "config/read_fault.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "config/fault_keys.hpp"
#include "faults/written_response.hpp"
#include "http/grpc.hpp"

namespace mishap::config {
namespace {

using namespace faults;

constexpr int kDefaultStatus = 503;

Portion read_portion(const Node* node) {
  if (node == nullptr) return {};
  if (!trim(node->text()).ends_with('%')) {
    const auto bytes = parse_size(node->text());
    if (!bytes) node->fail(bytes.error() + ", or a percentage");
    return {.fraction = std::nullopt, .bytes = *bytes};
  }
  const double fraction = node->check(parse_fraction(node->text()));
  if (fraction >= 1) node->fail("100% would leave the body whole; write less");
  return {.fraction = fraction};
}

Action read_respond(const Keys& keys) {
  const Node* status = keys.value("http_status");
  const Node* headers = keys.value("response_headers");
  const int unstated = keys.has("response_body") && !keys.has("http_status") ? 200 : kDefaultStatus;
  if (const Node* body = keys.value("response_body"); body != nullptr && !body->is(Node::Kind::Scalar)) {
    body->fail("a body is text: put JSON in single quotes, or under 'response_body: |'");
  }
  Respond respond{.written_headers = headers != nullptr ? read_headers(*headers) : http::Headers(),
                  .has_written_body = !keys.text("response_body").empty()};
  respond.response = write_response(status != nullptr ? static_cast<int>(status->integer(200, 599)) : unstated,
                                    respond.written_headers, keys.text("response_body"));
  return respond;
}

Action read_grpc(const Keys& keys) {
  GrpcError error{.message = keys.text("grpc_message")};
  if (const Node* status = keys.value("grpc_status")) {
    error.code = parse_number<int64_t>(status->text())
                     ? status->integer(1, http::kGrpcStatusNames.size() - 1)
                     : status->one_of("gRPC status", std::span(http::kGrpcStatusNames).subspan(1)) + 1;
  }
  if (error.message.empty()) error.message = to_lower(http::kGrpcStatusNames.at(error.code));
  return error;
}

Action read_trickle(const Keys& keys) {
  const Node* rate = keys.value("trickle");
  return rate == nullptr ? Trickle{} : Trickle{read_rate(*rate)};
}

Action read_cutoff(const Keys& keys) {
  constexpr auto kCuts = std::to_array<std::string_view>({"abrupt", "clean", "error"});
  Cutoff cutoff{.events = keys.require("stream_cutoff_tokens", "5").integer(1, UINT64_MAX)};
  if (const Node* cut = keys.value("cut")) cutoff.cut = static_cast<Cutoff::Cut>(cut->one_of("cut", kCuts));
  return cutoff;
}

Action read_stall(const Keys& keys) {
  const Node& after = keys.require("stall_after", "5");
  std::string_view count = trim(after.text());
  const std::string_view number = take_until(count, ' ');
  const bool in_events = count.empty() || istarts_with(trim(count), "event") || istarts_with(trim(count), "message");
  if (const auto events = parse_number<uint64_t>(number); events && in_events) return Stall{.after = *events};
  const auto bytes = parse_size(after.text());
  if (!bytes) after.fail(bytes.error() + ", or a bare number of events");
  return Stall{.after = *bytes, .unit = Stall::Unit::Bytes};
}

Action read_patch(const Keys& keys) {
  const Node& patch = keys.require("response_patch", "{total: 0}");
  std::optional<Json> json =
      patch.is(Node::Kind::Scalar) ? parse_json(patch.text(), Numbers::Verbatim) : patch.to_json(Numbers::Verbatim);
  if (!json) patch.fail("a patch is a map, or JSON in a string");
  return Patch{std::make_shared<const Json>(std::move(*json))};
}

template <class Plain>
Action read_flag(const Keys& keys, std::string_view key) {
  return keys.flag(key) ? Action(Plain{}) : Action();
}

const std::vector<FaultKind>& request_fault_kinds() {
  static const std::vector<FaultKind> kKinds{
      {.keys = {"http_status", "response_headers", "response_body"}, .read = read_respond},
      {.keys = {"timeout"}, .read = read_timeout},
      {.keys = {"reset"}, .read = [](const Keys& keys) { return read_flag<Reset>(keys, "reset"); }},
      {.keys = {"drop"}, .read = [](const Keys& keys) -> Action { return Drop{read_portion(keys.value("drop"))}; }},
      {.keys = {"trickle"}, .read = read_trickle},
      {.keys = {"truncate"},
       .read = [](const Keys& keys) -> Action { return Truncate{read_portion(keys.value("truncate"))}; }},
      {.keys = {"stale"}, .read = [](const Keys& keys) { return read_flag<Stale>(keys, "stale"); }},
      {.keys = {"stream_cutoff_tokens", "cut"}, .read = read_cutoff},
      {.keys = {"stall_after"}, .read = read_stall},
      {.keys = {"response_patch"}, .read = read_patch},
      {.keys = {"grpc_status", "grpc_message"}, .read = read_grpc},
      {.keys = {"tls"}, .read = read_bad_tls},
  };
  return kKinds;
}

Action read_errno(const Keys& keys) {
  std::vector<std::string_view> names;
  for (const Errno& error : known_errors()) names.push_back(error.name);
  return known_errors()[keys.require("errno", "ECONNRESET").one_of("errno", names)];
}

Action read_short(const Keys& keys) {
  const Portion portion = read_portion(keys.value("short"));
  if (!portion.fraction && portion.bytes == 0) keys.node().fail("a read of nothing means the end; the shortest is 1B");
  return Short{portion};
}

const std::vector<FaultKind>& syscall_fault_kinds() {
  static const std::vector<FaultKind> kKinds{{.keys = {"errno"}, .read = read_errno},
                                             {.keys = {"short"}, .read = read_short}};
  return kKinds;
}

/// What may stand under `fault:` beside one kind of match.
struct Vocabulary {
  Layer layer;
  /// "requests", and the match that they take.
  std::string_view subjects;
  std::string_view example;
  std::vector<std::string_view> modifiers;
  const std::vector<FaultKind>& kinds;

  std::vector<std::string_view> names() const {
    std::vector<std::string_view> all = modifiers;
    for (const FaultKind& kind : kinds) all.insert(all.end(), kind.keys.begin(), kind.keys.end());
    return all;
  }
};

const std::vector<Vocabulary>& vocabularies() {
  static const std::vector<Vocabulary> kAll{
      {Layer::Request, "requests", "{url: api.example.com}", {"delay", "after_origin"}, request_fault_kinds()},
      {Layer::Connection,
       "connections",
       "{tcp: 'localhost:5432'}",
       {"delay", "after_origin", "direction"},
       connection_fault_kinds()},
      {Layer::Syscall, "system calls", "{syscall: recvmsg}", {"delay"}, syscall_fault_kinds()},
  };
  return kAll;
}

void check_names(const Node& node, const Vocabulary& own) {
  std::vector<std::string_view> names;
  for (const Vocabulary& vocabulary : vocabularies()) {
    for (const std::string_view name : vocabulary.names()) {
      if (!contains(names, name)) names.push_back(name);
      if (!node.is(Node::Kind::List) && Keys(node).has(name) && !contains(own.names(), name)) {
        node.fail(fmt::format("'{}' is for {}, not {}; it needs a match such as {}", name, vocabulary.subjects,
                              own.subjects, vocabulary.example));
      }
    }
  }
  if (node.is(Node::Kind::Map)) {
    node.allow_only(names);
  } else if (parse_number<int>(node.text())) {
    node.fail(fmt::format("a status is written {{http_status: {}}}", node.text()));
  } else {
    node.one_of("fault", names);
  }
}

Action read_action(const Keys& keys, const std::vector<FaultKind>& kinds) {
  Action action;
  std::string_view chosen;
  for (const FaultKind& kind : kinds) {
    const auto key = std::ranges::find_if(kind.keys, [&](std::string_view name) { return keys.has(name); });
    if (key == kind.keys.end()) continue;
    Action another = kind.read(keys);
    if (std::holds_alternative<std::monostate>(another)) continue;
    // In faultkit's files a cutoff wins over a written response beside it.
    const bool overrides = std::holds_alternative<Respond>(action) && std::holds_alternative<Cutoff>(another);
    if (!chosen.empty() && !overrides) {
      keys.node().fail(
          fmt::format("'{}' and '{}' are two faults; only 'delay' can stand beside another", chosen, *key));
    }
    chosen = *key;
    action = std::move(another);
  }
  return action;
}

}  // namespace

http::Headers read_headers(const Node& node) {
  http::Headers headers;
  for (const auto& [name, values] : node.members()) {
    if (!http::is_token(name.text())) name.fail(fmt::format("'{}' is not a header's name", shorten(name.text(), 80)));
    for (const Node& value : values.items()) {
      const std::string_view text = trim(value.text());
      if (std::ranges::any_of(text, [](char c) { return is_control(c) && c != '\t'; })) {
        value.fail("a header's value cannot hold a line break or a control character");
      }
      headers.add(name.text(), text);
    }
  }
  return headers;
}

uint64_t read_rate(const Node& node) {
  const uint64_t bytes_per_second = node.check(parse_rate(node.text()));
  if (bytes_per_second == 0) node.fail("the slowest rate is 1B/s; for silence, use the fault stall_after");
  return bytes_per_second;
}

Action read_timeout(const Keys& keys) {
  const Node* wait = keys.value("timeout");
  return wait == nullptr ? Timeout{} : Timeout{wait->check(parse_duration(wait->text()))};
}

Action read_bad_tls(const Keys& keys) {
  return BadTls{static_cast<BadTls::Kind>(keys.require("tls", "expired").one_of("TLS fault", BadTls::kKindNames))};
}

Fault read_fault(const Node& node, Layer layer) {
  const Vocabulary& vocabulary = *std::ranges::find(vocabularies(), layer, &Vocabulary::layer);
  check_names(node, vocabulary);
  const Keys keys(node);
  Fault fault{.action = read_action(keys, vocabulary.kinds), .after_origin = keys.flag("after_origin")};
  if (keys.has("delay")) {
    const Node* delay = keys.value("delay");
    fault.delay = delay == nullptr ? Fault::kDefaultDelay : delay->check(parse_duration_range(delay->text()));
    if (fault.delay->high == 0s) node.fail("a delay of zero changes nothing");
  }
  if (fault.after_origin && !fault.replaces_answer())
    node.fail("'after_origin' goes with a status, 'timeout' or 'reset'");
  if (fault.only_delays() && !fault.delay)
    node.fail(
        fmt::format("this fault does nothing; try {}", layer == Layer::Request ? "{http_status: 503}" : "{delay: 1s}"));
  if (layer == Layer::Connection) direct_connection_fault(keys, fault);
  return fault;
}

}  // namespace mishap::config
