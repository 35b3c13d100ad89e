#include <fmt/format.h>

#include "config/read_fault.hpp"
#include "config/read_match.hpp"
#include "config/rules_file.hpp"
#include "http/redact.hpp"

namespace mishap::config {
namespace {

using namespace rules;

struct Preset {
  std::string_view name;
  Duration latency;
  uint64_t download;
  uint64_t upload;
};
constexpr auto kPresets = std::to_array<Preset>({{"2g", 800ms, 30'000, 25'000},
                                                 {"3g", 300ms, 200'000, 95'000},
                                                 {"4g", 70ms, 1'500'000, 750'000},
                                                 {"dsl", 50ms, 250'000, 48'000},
                                                 {"satellite", 600ms, 1'250'000, 250'000}});

std::span<const Node> list_at(const Node& map, std::string_view key) {
  const Node* list = map.find(key);
  return list == nullptr ? std::span<const Node>() : list->items();
}

int read_status(const Node& node) { return static_cast<int>(node.integer(200, 599)); }

Block read_block(const Node& node) {
  if (node.is(Node::Kind::Null) || iequals(node.text(), "true")) return {};
  if (iequals(node.text(), "reset")) return {.status = std::nullopt};
  if (!parse_number<int>(node.text())) node.fail("write true, a status, or reset");
  return {.status = read_status(node)};
}

std::vector<Replacement> read_replacements(const Node& side, std::string_view key) {
  std::vector<Replacement> all;
  for (const Node& node : list_at(side, key)) {
    node.allow_only({"find", "with", "regex"});
    const bool regex = node.find("regex") != nullptr && node.find("regex")->boolean();
    all.push_back(node.check(Replacement::make(node.require("find", "it is the text to replace").text(),
                                               node.require("with", "'' removes the text").text(), regex)));
  }
  return all;
}

MessageEdit read_edit(const Node& side) {
  MessageEdit edit{.replace_body = read_replacements(side, "replace_body")};
  if (const Node* headers = side.find("set_headers")) edit.set_headers = read_headers(*headers);
  for (const Node& name : list_at(side, "remove_headers")) {
    if (http::frames_body(name.text())) name.fail("this header marks where the body ends, and cannot be removed");
    edit.remove_headers.push_back(name.text());
  }
  return edit;
}

Rewrite read_rewrite(const Node& node) {
  node.allow_only({"request", "response"});
  if (node.members().empty()) node.fail("a rewrite needs 'request' or 'response'");
  Rewrite rewrite;
  if (const Node* request = node.find("request")) {
    request->allow_only({"set_headers", "remove_headers", "set_query", "remove_query", "replace_url", "replace_body"});
    rewrite.request = read_edit(*request);
    rewrite.replace_url = read_replacements(*request, "replace_url");
    for (const Node& name : list_at(*request, "remove_query")) rewrite.remove_query.push_back(name.text());
    if (const Node* query = request->find("set_query")) {
      for (const auto& [name, value] : query->members())
        rewrite.set_query.push_back({.name = name.text(), .value = value.text()});
    }
  }
  if (const Node* response = node.find("response")) {
    response->allow_only({"status", "set_headers", "remove_headers", "replace_body"});
    rewrite.response = read_edit(*response);
    if (const Node* status = response->find("status")) rewrite.status = read_status(*status);
  }
  return rewrite;
}

MapLocal read_map_local(const Node& node, const std::filesystem::path& folder) {
  node.allow_only({"status", "headers", "body", "file"});
  MapLocal local;
  if (const Node* status = node.find("status")) local.status = read_status(*status);
  if (const Node* headers = node.find("headers")) local.headers = read_headers(*headers);
  if (const Node* body = node.find("body")) local.body = body->text();
  if (const Node* file = node.find("file")) {
    if (node.find("body") != nullptr) file->fail("use 'body' or 'file', not both");
    local.file = (folder / file->text()).lexically_normal();
    if (local.file.is_relative()) file->fail("write the file's whole path");
  }
  return local;
}

NetworkConditions read_network(const Node& node) {
  if (!node.is(Node::Kind::Map)) {
    std::array<std::string_view, kPresets.size()> names;
    std::ranges::transform(kPresets, names.begin(), &Preset::name);
    const Preset& preset = kPresets.at(node.one_of("preset", names));
    return {.latency = preset.latency,
            .download = std::make_shared<Pace>(preset.download),
            .upload = std::make_shared<Pace>(preset.upload)};
  }
  node.allow_only({"latency", "download", "upload"});
  NetworkConditions network;
  if (const Node* latency = node.find("latency")) network.latency = latency->check(parse_duration(latency->text()));
  if (const Node* rate = node.find("download")) network.download = std::make_shared<Pace>(read_rate(*rate));
  if (const Node* rate = node.find("upload")) network.upload = std::make_shared<Pace>(read_rate(*rate));
  return network;
}

}  // namespace

RuleDefinition read_rule(const Node& node, const std::filesystem::path& folder) {
  node.allow_only({"name", "enabled", "match", "block", "rewrite", "map_local", "network"});
  if (std::ranges::count_if(Rule::kKinds, [&](std::string_view kind) { return node.find(kind) != nullptr; }) != 1) {
    node.fail(fmt::format("a rule has exactly one of: {}", fmt::join(Rule::kKinds, ", ")));
  }
  auto rule = std::make_shared<Rule>();
  rule->match = read_match(node.require("match", "{url: '*'} matches everything"));
  rule->match.takes_preflights = node.find("block") == nullptr;
  Node source = node.without("enabled");
  if (const Node* block = node.find("block")) rule->action = read_block(*block);
  if (const Node* rewrite = node.find("rewrite")) rule->action = read_rewrite(*rewrite);
  if (const Node* network = node.find("network")) rule->action = read_network(*network);
  if (const Node* map_local = node.find("map_local")) {
    const MapLocal& local = rule->action.emplace<MapLocal>(read_map_local(*map_local, folder));
    // The definition may be saved in another folder.
    if (!local.file.empty()) source = source.with("map_local", map_local->with("file", local.file.string()));
  }
  rule->name = read_name(node, fmt::format("{} {}", rule->kind(), http::redact(rule->match.describe())));
  return {.source = source.with("name", rule->name),
          .rule = rule,
          .enabled = node.find("enabled") == nullptr || node.find("enabled")->boolean()};
}

}  // namespace mishap::config
