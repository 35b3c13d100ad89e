#include "base/json_view.hpp"

#include <fmt/format.h>

#include <boost/json/src.hpp>

#include "base/json.hpp"

namespace mishap {

namespace json = boost::json;

struct JsonDocument::Storage : Pooled {
  Storage() : arena(first_block.data(), first_block.size()) {}

  std::array<unsigned char, 3500> first_block;
  json::monotonic_resource arena;
  json::value root = json::value(json::storage_ptr(&arena));
};

JsonDocument::JsonDocument(std::string_view text) : storage_(std::make_unique<Storage>()) {
  json::parse_options options;
  options.max_depth = kMaxNesting;
  json::error_code error;
  storage_->root = json::parse(text, error, &storage_->arena, options);
  if (error) storage_.reset();
}

JsonDocument::~JsonDocument() = default;

JsonView JsonDocument::root() const { return JsonView(storage_ ? &storage_->root : nullptr); }

bool JsonView::is_null() const { return exists() && value_->is_null(); }
bool JsonView::is_string() const { return exists() && value_->is_string(); }
bool JsonView::is_array() const { return exists() && value_->is_array(); }
bool JsonView::is_object() const { return exists() && value_->is_object(); }
bool JsonView::is_true() const { return exists() && value_->is_bool() && value_->get_bool(); }

std::string_view JsonView::text() const { return is_string() ? std::string_view(value_->get_string()) : ""; }

std::optional<double> JsonView::number() const {
  if (!exists() || !value_->is_number()) return std::nullopt;
  return value_->to_number<double>();
}

std::string JsonView::dump() const {
  if (!exists()) return "null";
  return value_->is_double() ? fmt::to_string(value_->get_double()) : json::serialize(*value_);
}

JsonView JsonView::operator[](std::string_view key) const {
  return JsonView(is_object() ? value_->get_object().if_contains(key) : nullptr);
}

JsonView JsonView::at(std::string_view pointer) const {
  json::error_code ignored;
  return JsonView(exists() ? value_->find_pointer(pointer, ignored) : nullptr);
}

PooledVector<JsonView> JsonView::items() const {
  PooledVector<JsonView> all;
  if (!is_array()) return all;
  for (const json::value& item : value_->get_array()) all.push_back(JsonView(&item));
  return all;
}

PooledVector<std::pair<std::string_view, JsonView>> JsonView::members() const {
  PooledVector<std::pair<std::string_view, JsonView>> all;
  if (!is_object()) return all;
  for (const auto& member : value_->get_object()) all.emplace_back(member.key(), JsonView(&member.value()));
  return all;
}

JsonView JsonView::last() const {
  return JsonView(is_array() && !value_->get_array().empty() ? &value_->get_array().back() : nullptr);
}

}  // namespace mishap
