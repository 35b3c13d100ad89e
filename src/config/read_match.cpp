#include "config/read_match.hpp"

#include <fmt/format.h>

namespace mishap::config {
namespace {

using faults::Comparison;
using faults::Condition;
using faults::UrlPattern;
using Operator = Comparison::Operator;

// What a condition looks at, in the order of Condition::On, and then the operators.
constexpr auto kConditionKeys =
    std::to_array<std::string_view>({"header", "query", "json", "body_contains", "operation", "is", "is_not",
                                     "contains", "matches", "exists", "greater_than", "less_than"});
constexpr auto kOperators = std::array{Operator::Is,     Operator::IsNot,       Operator::Contains, Operator::Matches,
                                       Operator::Exists, Operator::GreaterThan, Operator::LessThan};
constexpr size_t kSubjectCount = kConditionKeys.size() - kOperators.size();

Comparison read_comparison(Operator op, const Node& operand) {
  if (op == Operator::Exists) return operand.check(Comparison::make(operand.boolean() ? op : Operator::Absent));
  const bool json_null = operand.is(Node::Kind::Null) && (op == Operator::Is || op == Operator::IsNot);
  return operand.check(Comparison::make(op, json_null ? "null" : operand.text()));
}

Condition read_condition(const Node& node) {
  node.allow_only(kConditionKeys);
  const Node* name = nullptr;
  Condition::On on{};
  std::vector<Comparison> comparisons;
  for (const auto& [key, value] : node.members()) {
    const size_t position = key.one_of("key", kConditionKeys);
    if (position >= kSubjectCount) {
      comparisons.push_back(read_comparison(kOperators.at(position - kSubjectCount), value));
    } else if (name != nullptr) {
      key.fail(fmt::format("a condition looks at one thing; give '{}' its own entry in the list", key.text()));
    } else {
      name = &value;
      on = static_cast<Condition::On>(position);
    }
  }
  if (name == nullptr) {
    node.fail(
        fmt::format("a condition needs one of: {}", fmt::join(std::span(kConditionKeys).first(kSubjectCount), ", ")));
  }
  if ((on == Condition::On::Body || on == Condition::On::Operation) && !comparisons.empty()) {
    node.fail(fmt::format("'{}' takes no operator", kConditionKeys.at(static_cast<size_t>(on))));
  }
  return name->check(Condition::make(on, name->text(), std::move(comparisons)));
}

std::span<const Node> alternatives(const Node& node, std::string_view key) {
  const Node* list = node.find(key);
  if (list == nullptr) return {};
  if (list->items().empty()) list->fail("an empty list can never match");
  return list->items();
}

std::vector<Glob> read_apps(const Node& match) {
  std::vector<Glob> apps;
  for (const Node& app : alternatives(match, "app")) {
    if (app.text().empty() || app.text().contains('/'))
      app.fail("this can never match: an app is a process's name, without its folder");
    apps.emplace_back(to_lower(app.text()));
  }
  return apps;
}

std::vector<UrlPattern> read_places(const Node& match, std::string_view key) {
  std::vector<UrlPattern> places;
  for (const Node& place : alternatives(match, key)) {
    std::string text(trim(place.text()));
    if (parse_number<uint64_t>(text)) text.insert(0, "*:");
    const http::UrlParts parts = http::split_url(text);
    if ((!parts.scheme.empty() && !iequals(parts.scheme, "tcp")) || !parts.userinfo.empty() || !parts.target.empty() ||
        parts.authority.empty())
      place.fail("write HOST:PORT, such as 'localhost:5432'; * stands for any run of characters");
    places.push_back(place.check(UrlPattern::parse(parts.authority)));
  }
  return places;
}

/// `keys` starts with the one that makes it a match on that `subject`.
void allow_beside(const Node& match, std::string_view subject, std::span<const std::string_view> keys) {
  for (const auto& [key, value] : match.members()) {
    if (!contains(keys, to_lower(key.text())))
      key.fail(fmt::format("{} has no '{}'; beside '{}' can stand: {}", subject, key.text(), keys.front(),
                           fmt::join(keys.subspan(1), ", ")));
  }
}

faults::Match read_connection_match(const Node& node) {
  allow_beside(node, "a connection", std::to_array<std::string_view>({"tcp", "app"}));
  return {.layer = faults::Layer::Connection, .hosts = read_places(node, "tcp"), .apps = read_apps(node)};
}

faults::Calls read_call(const Node& node) {
  constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({{"recv", "recvmsg"},
                                                                                           {"recvfrom", "recvmsg"},
                                                                                           {"send", "sendmsg"},
                                                                                           {"sendto", "sendmsg"},
                                                                                           {"accept4", "accept"},
                                                                                           {"open", "openat"},
                                                                                           {"fdatasync", "fsync"},
                                                                                           {"renameat", "rename"}});
  for (const auto& [synonym, name] : kSynonyms) {
    if (iequals(trim(node.text()), synonym))
      return faults::calls(std::ranges::find(faults::kCallNames, name) - faults::kCallNames.begin());
  }
  return faults::calls(node.one_of("syscall", faults::kCallNames));
}

faults::Match read_syscall_match(const Node& node) {
  allow_beside(node, "a system call", std::to_array<std::string_view>({"syscall", "path", "destination", "app"}));
  faults::Match match{
      .layer = faults::Layer::Syscall, .hosts = read_places(node, "destination"), .apps = read_apps(node)};
  for (const Node& call : alternatives(node, "syscall")) match.calls |= read_call(call);
  for (const Node& file : alternatives(node, "path")) {
    const std::string glob = std::filesystem::path(file.text()).lexically_normal();
    if (glob.empty() || glob.starts_with("..") || glob.starts_with('~'))
      file.fail("write a whole path, or its end, such as data/*.db");
    match.files.emplace_back(glob.starts_with('/') || glob.starts_with('*') ? glob : "*/" + glob);
  }
  if (!match.files.empty() && (match.calls & ~faults::kWithPath) != 0)
    node.fail("'path' is for openat, read, write, fsync and rename; sockets have a 'destination'");
  if (!match.hosts.empty() && (match.calls & ~faults::kWithDestination) != 0)
    node.fail("'destination' is for recvmsg, sendmsg, connect and accept; 'read' and 'write' are about files");
  return match;
}

}  // namespace

faults::Match read_any_match(const Node& node) {
  node.allow_only({"url", "host", "path", "method", "app", "conditions", "tcp", "syscall", "destination"});
  if (node.find("syscall") != nullptr) return read_syscall_match(node);
  if (const Node* stray = node.find("destination")) stray->fail("'destination' goes with 'syscall'");
  return node.find("tcp") != nullptr ? read_connection_match(node) : read_match(node);
}

std::string read_method(const Node& node) {
  std::string method = to_upper(trim(node.text()));
  if (!http::is_token(method) || method.find_first_of("*|") != std::string::npos) {
    node.fail(
        fmt::format("'{}' can never match: write one method, or a list such as [GET, POST]", shorten(node.text(), 40)));
  }
  if (method == "CONNECT") node.fail("CONNECT can never match: faults apply to the requests inside a tunnel");
  return method;
}

faults::Match read_match(const Node& node) {
  node.allow_only({"url", "host", "path", "method", "app", "conditions"});
  if (node.members().empty()) node.fail("the match is empty; {url: '*'} matches everything");
  faults::Match match;
  if (const Node* url = node.find("url")) match.urls.push_back(url->check(UrlPattern::parse(url->text())));
  for (const auto& [key, parse] :
       {std::pair{"host", &UrlPattern::for_host}, std::pair{"path", &UrlPattern::for_path}}) {
    const Node* glob = node.find(key);
    if (glob == nullptr || glob->text().empty()) continue;
    match.urls.push_back(glob->check(parse(glob->text())));
  }
  if (match.urls.size() > 1 && match.urls[0].host().is_literal() &&
      !match.urls[1].host().matches(match.urls[0].host().pattern())) {
    node.fail("this can never match: 'url' and 'host' name different hosts");
  }
  for (const Node& method : alternatives(node, "method")) match.methods.push_back(read_method(method));
  match.apps = read_apps(node);
  if (const Node* conditions = node.find("conditions")) {
    for (const Node& condition : conditions->items()) match.conditions.push_back(read_condition(condition));
  }
  return match;
}

}  // namespace mishap::config
