#include "config/node.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace mishap::config {

const std::string& Node::text() const {
  if (is(Kind::Null)) fail("a value is missing here");
  if (!is(Kind::Scalar)) fail(fmt::format("expected a single value, not a {}", is(Kind::Map) ? "map" : "list"));
  return data_->text;
}

bool Node::boolean() const {
  const std::string word = to_lower(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(fmt::format("expected true or false, not '{}'", shorten(text(), 40)));
}

uint64_t Node::integer(uint64_t least, uint64_t most) const {
  const auto number = parse_number<uint64_t>(trim(text()));
  if (number && *number >= least && *number <= most) return *number;
  const std::string range =
      most == UINT64_MAX ? fmt::format("{} or more", least) : fmt::format("from {} to {}", least, most);
  fail(fmt::format("expected a whole number, {}, not '{}'", range, shorten(text(), 40)));
}

size_t Node::one_of(std::string_view kind, std::span<const std::string_view> names) const {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return iequals(name, trim(text())); });
  if (found == names.end()) fail(unknown_name(kind, text(), names));
  return static_cast<size_t>(found - names.begin());
}

std::span<const Node> Node::items() const {
  if (!is(Kind::List)) return {this, 1};
  return data_->items;
}

std::span<const Node::Member> Node::members() const {
  if (!is(Kind::Map)) fail("expected a map of keys and values");
  return data_->members;
}

Json Node::to_json(Numbers numbers) const {
  if (is(Kind::Null)) return nullptr;
  if (is(Kind::List)) {
    Json::array_t array;
    for (const Node& item : items()) array.push_back(item.to_json(numbers));
    return array;
  }
  if (is(Kind::Map)) {
    Json::object_t object;
    object.reserve(members().size());
    for (const Member& member : members()) object.emplace_back(member.key.text(), member.value.to_json(numbers));
    return object;
  }
  const auto typed = data_->quoted ? std::nullopt : parse_json(to_lower(text()), numbers);
  return typed && (typed->is_number() || typed->is_binary() || typed->is_boolean()) ? *typed : Json(text());
}

void Node::allow_only(std::span<const std::string_view> keys) const {
  std::vector<size_t> seen;
  for (const Member& member : members()) {
    const size_t position = member.key.one_of("key", keys);
    if (contains(seen, position)) member.key.fail(fmt::format("duplicate key '{}'", member.key.text()));
    seen.push_back(position);
  }
}

const Node* Node::find(std::string_view key) const {
  const auto all = members();
  const auto found =
      std::ranges::find_if(all, [&](const Member& member) { return iequals(trim(member.key.text()), key); });
  return found == all.end() ? nullptr : &found->value;
}

const Node& Node::require(std::string_view key, std::string_view hint) const {
  const Node* value = find(key);
  if (value == nullptr) fail(fmt::format("'{}' is missing; {}", key, hint));
  return *value;
}

Node Node::scalar(std::string_view text) const {
  return Node(std::make_shared<Data>(Data{.kind = Kind::Scalar,
                                          .quoted = true,
                                          .line = data_->line,
                                          .column = data_->column,
                                          .file_name = data_->file_name,
                                          .text = std::string(text)}));
}

Node Node::with(std::string_view key, const std::string& text) const { return with(key, scalar(text)); }

Node Node::with(std::string_view key, const Node& value) const {
  const bool known = find(key) != nullptr;
  Node copy(std::make_shared<Data>(*data_));
  std::vector<Member>& all = copy.data_->members;
  if (!known) all.insert(all.begin(), {.key = scalar(key), .value = value});
  for (Member& member : all) {
    if (&member.value == copy.find(key)) member.value = value;
  }
  return copy;
}

Node Node::without(std::string_view key) const {
  if (find(key) == nullptr) return *this;
  Node copy(std::make_shared<Data>(*data_));
  std::erase_if(copy.data_->members, [&](const Member& member) { return iequals(trim(member.key.text()), key); });
  return copy;
}

void Node::fail(std::string_view message) const {
  const bool names_field = data_->field.empty() || message.starts_with("'" + data_->field + "'");
  throw UsageError(fmt::format("{}:{}:{}: {}{}", *data_->file_name, data_->line + 1, data_->column + 1,
                               names_field ? "" : shorten(data_->field, 40) + ": ", message));
}

}  // namespace mishap::config
