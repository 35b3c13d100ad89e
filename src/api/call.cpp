#include "api/call.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace mishap::api {

std::optional<std::string> Call::parameter(std::string_view key) const {
  const auto found = std::ranges::find(query, key, &http::Parameter::name);
  if (found == query.end()) return std::nullopt;
  return found->value;
}

bool Call::flag(std::string_view key) const {
  const std::string text = to_lower(parameter(key).value_or("false"));
  if (text == "true" || text == "1" || text.empty()) return true;
  if (text == "false" || text == "0") return false;
  throw UsageError(fmt::format("{}: '{}' is neither true nor false", key, shorten(text, 40)));
}

std::optional<uint64_t> Call::number(std::string_view key) const {
  const auto text = parameter(key);
  if (text && !parse_number<uint64_t>(*text))
    throw UsageError(fmt::format("{}: '{}' is not a whole number", key, shorten(*text, 40)));
  return parse_number<uint64_t>(text.value_or(""));
}

config::Node Call::document() const { return config::Node::parse(body, parameter("file").value_or("body")); }

static std::string version_of(const std::string& yaml) { return fmt::format("v{:016x}", mix(0, yaml)); }

Json with_definition(Json description, const config::Node& source) {
  const std::string yaml = source.to_yaml();
  description.update(
      {{"definition", source.to_json(Numbers::Verbatim)}, {"yaml", yaml}, {"version", version_of(yaml)}});
  return description;
}

void require_version(const Call& call, const config::Node& source) {
  if (const auto version = call.parameter("version"); version && *version != version_of(source.to_yaml()))
    throw control::Conflict(fmt::format("'{}' has been changed since that version was read", call.name));
}

Reply json_reply(const Json& value, int status) {
  return Reply::make(status, "application/json", dump_json(value) + "\n");
}

}  // namespace mishap::api
