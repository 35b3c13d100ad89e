#include "toxiproxy/wire.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace mishap::toxiproxy {
namespace {

template <class T>
std::optional<T> expect(const Json* value, bool (*fits)(const Json&), std::string_view key, std::string_view type) {
  if (value == nullptr) return std::nullopt;
  if (!fits(*value)) bad_body(fmt::format("{} must be {}", key, type));
  return value->get<T>();
}

}  // namespace

Json parse_body(std::string_view body) {
  if (trim(body).empty()) bad_body("EOF");
  std::optional<Json> value = parse_first_json(body, Numbers::Verbatim);
  if (!value) bad_body("invalid JSON");
  return std::move(*value);
}

Fields::Fields(const Json* value, std::string_view what)
    : object_(value == nullptr || value->is_null() ? nullptr : value) {
  if (object_ != nullptr && !object_->is_object()) bad_body(fmt::format("{} must be an object", what));
}

const Json* Fields::find(std::string_view key) const {
  const Json* found = nullptr;
  if (object_ == nullptr) return found;
  for (auto member = object_->begin(); member != object_->end(); ++member) {
    if (iequals(member.key(), key) && !member->is_null()) found = &*member;
  }
  return found;
}

std::optional<std::string> Fields::text(std::string_view key) const {
  return expect<std::string>(find(key), [](const Json& value) { return value.is_string(); }, key, "a string");
}

std::optional<bool> Fields::flag(std::string_view key) const {
  return expect<bool>(find(key), [](const Json& value) { return value.is_boolean(); }, key, "true or false");
}

std::optional<int64_t> Fields::integer(std::string_view key) const {
  const auto fits = [](const Json& value) { return parse_number<int64_t>(dump_json(value)).has_value(); };
  return expect<int64_t>(find(key), fits, key, "a whole number");
}

std::optional<double> Fields::number(std::string_view key) const {
  const Json* value = find(key);
  if (value == nullptr) return std::nullopt;
  const auto parsed = parse_number<double>(dump_json(*value));
  if (!parsed || std::abs(*parsed) > std::numeric_limits<float>::max())
    bad_body(fmt::format("{} must be a number", key));
  return parsed;
}

}  // namespace mishap::toxiproxy
