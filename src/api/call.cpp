#include "api/call.hpp"

#include <fmt/format.h>

namespace mishap::api {

std::optional<std::string> Call::parameter(std::string_view key) const {
  const auto found = std::ranges::find(query, key, &http::Parameter::name);
  if (found == query.end()) return std::nullopt;
  return found->value;
}

std::optional<uint64_t> Call::number(std::string_view key) const {
  const auto text = parameter(key);
  if (text && !parse_number<uint64_t>(*text))
    throw UsageError(fmt::format("{}: '{}' is not a whole number", key, shorten(*text, 40)));
  return parse_number<uint64_t>(text.value_or(""));
}

config::Node Call::document() const { return config::Node::parse(body, parameter("file").value_or("body")); }

Reply json_reply(const Json& value, int status) {
  return Reply::make(status, "application/json", dump_json(value) + "\n");
}

}  // namespace mishap::api
