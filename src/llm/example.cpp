#include "llm/example.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace mishap::llm {
namespace {

constexpr auto kWords = std::to_array<std::string_view>(
    {"amber",   "bridge", "cedar", "delta",   "ember",  "field", "grove", "harbor", "island", "juniper", "kettle",
     "lantern", "meadow", "north", "orchard", "pebble", "quiet", "river", "stone",  "timber", "valley",  "willow"});

/// Below this depth only what is required is written, which ends most recursive schemas.
constexpr int kGenerousDepth = 4;
// These end the rest, and any schema that asks for more than a model could write.
constexpr int kDeepest = 64;
constexpr size_t kMostValues = 20'000;
constexpr double kLongest = 10'000;

size_t count_in(JsonView bound, double otherwise) {
  return static_cast<size_t>(
      std::clamp(bound.number().value_or(parse_number<double>(bound.text()).value_or(otherwise)), 0.0, kLongest));
}

class Generator {
 public:
  Generator(JsonView root, uint64_t seed) : root_(root), state_(seed) {}

  std::string value(JsonView schema, int depth) {
    if (depth > kDeepest || ++values_ > kMostValues) return "null";
    if (const std::string_view target = schema["$ref"].text(); target.starts_with('#'))
      return value(root_.at(target.substr(1)), depth + 1);
    if (schema["const"].exists()) return schema["const"].dump();
    if (const auto options = schema["enum"].items(); !options.empty()) return options[next() % options.size()].dump();
    if (const JsonView branch = choose_branch(schema, depth); branch.exists()) return value(branch, depth + 1);
    const std::string type = type_of(schema, depth);
    if (type == "object") return object(schema, depth);
    if (type == "array") return array(schema, depth);
    if (type == "integer" || type == "number") return number(schema, type == "integer");
    if (type == "boolean") return next() % 2 == 0 ? "true" : "false";
    return type == "null" ? "null" : json_quote(string(schema));
  }

 private:
  uint64_t next() { return state_ = mix(state_, 1); }

  static JsonView choose_branch(JsonView schema, int depth) {
    if (schema["properties"].exists()) return {};
    if (const auto parts = schema["allOf"].items(); parts.size() == 1) return parts.front();
    const auto branches = schema["anyOf"].otherwise(schema["oneOf"]).items();
    const auto suits = std::ranges::find_if(
        branches, [&](JsonView branch) { return iequals(branch["type"].text(), "null") == (depth > kGenerousDepth); });
    return suits != branches.end() ? *suits : branches.empty() ? JsonView() : branches.front();
  }

  static std::string type_of(JsonView schema, int depth) {
    std::string_view type = schema["type"].text();
    for (const JsonView option : schema["type"].items()) {
      if (type.empty() || (option.text() == "null") == (depth > kGenerousDepth)) type = option.text();
    }
    if (!type.empty()) return to_lower(type);
    return schema["items"].exists()                                                  ? "array"
           : depth == 0 || schema["properties"].exists() || schema["allOf"].exists() ? "object"
                                                                                     : "string";
  }

  std::string object(JsonView schema, int depth) {
    std::string members;
    const auto add = [&](std::string_view member) {
      members.append(members.empty() || member.empty() ? "" : ",").append(member);
    };
    const auto required = schema["required"].items();
    for (const auto& [name, property] : schema["properties"].members()) {
      if (values_ > kMostValues) break;
      if (depth <= kGenerousDepth || std::ranges::find(required, name, &JsonView::text) != required.end())
        add(json_quote(name) + ":" + value(property, depth + 1));
    }
    for (size_t i = schema["properties"].members().size();
         i < count_in(schema["minProperties"], 0) && values_ <= kMostValues; ++i) {
      add(fmt::format(R"("key{}":{})", i, value(schema["additionalProperties"], depth + 1)));
    }
    for (const JsonView part : schema["allOf"].items()) {
      const std::string more = value(part, depth + 1);
      if (more.starts_with('{')) add(std::string_view(more).substr(1, more.size() - 2));
    }
    return "{" + members + "}";
  }

  std::string array(JsonView schema, int depth) {
    const auto fixed = schema["prefixItems"].otherwise(schema["items"]).items();
    const size_t usual = !fixed.empty() ? fixed.size() : depth > kGenerousDepth ? 0 : 1;
    const size_t count =
        std::min(std::max(usual, count_in(schema["minItems"], 0)), count_in(schema["maxItems"], kLongest));
    std::string items;
    for (size_t i = 0; i < count && values_ <= kMostValues; ++i)
      items += (i == 0 ? "" : ",") + value(i < fixed.size() ? fixed[i] : schema["items"], depth + 1);
    return "[" + items + "]";
  }

  std::string number(JsonView schema, bool integer) {
    const double step = schema["multipleOf"].number().value_or(1);
    const auto above = schema["exclusiveMinimum"].number();
    const auto below = schema["exclusiveMaximum"].number();
    const double low = above.value_or(schema["minimum"].number().value_or(-HUGE_VAL));
    const double high = below.value_or(schema["maximum"].number().value_or(HUGE_VAL));
    const double first = above ? std::floor(low / step) + 1 : std::ceil(low / step);
    const double last = below ? std::ceil(high / step) - 1 : std::floor(high / step);
    const double chosen =
        first <= last ? std::clamp(static_cast<double>((next() % 99) + 1), first, last) * step : (low + high) / 2;
    if (!std::isfinite(chosen)) return "0";
    return integer ? fmt::format("{:.0f}", chosen) : fmt::to_string(chosen);
  }

  std::string string(JsonView schema) {
    constexpr auto kFormats = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"date-time", "2025-01-15T09:30:00Z"},
         {"date", "2025-01-15"},
         {"time", "09:30:00Z"},
         {"duration", "PT1H"},
         {"email", "user@example.com"},
         {"hostname", "example.com"},
         {"uri", "https://example.com/"},
         {"ipv4", "192.0.2.1"},
         {"ipvanyaddress", "192.0.2.1"},
         {"ipv6", "2001:db8::1"},
         {"uuid", "3f2b8c1e-7a4d-4e6b-9c0f-5d1a2b3c4d5e"}});
    for (const auto& [format, example] : kFormats) {
      if (schema["format"].text() == format) return std::string(example);
    }
    // What the schema itself offers is the best hope of fitting a pattern.
    if (const JsonView given = schema["examples"].last().otherwise(schema["default"]); given.is_string())
      return std::string(given.text());
    std::string text(kWords.at(next() % kWords.size()));
    text.resize(
        std::min(std::max(text.size(), count_in(schema["minLength"], 0)), count_in(schema["maxLength"], kLongest)),
        'a');
    return text;
  }

  JsonView root_;
  uint64_t state_;
  size_t values_ = 0;
};

}  // namespace

std::string example_of(JsonView schema, uint64_t seed) {
  if (schema.is_string()) {
    const JsonDocument inner(schema.text());
    return example_of(inner.root().is_object() ? inner.root() : JsonView(), seed);
  }
  return Generator(schema, seed).value(schema, 0);
}

std::string filler_text(size_t words, uint64_t seed) {
  std::string text;
  for (size_t i = 0; i < words; ++i) text.append(i == 0 ? "" : " ").append(kWords.at(mix(seed, i) % kWords.size()));
  return text.empty() ? text : to_upper(text.substr(0, 1)) + text.substr(1) + ".";
}

}  // namespace mishap::llm
