#include "base/json.hpp"

#include <nlohmann/json.hpp>

namespace mishap {
namespace {

/// Builds a document from parser events. The library's own builder has no nesting limit, and searches an ordered
/// object for each key that it adds, which is quadratic.
class Builder {
 public:
  explicit Builder(Json& root) : root_(root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t&) { return false; }
  bool start_object(size_t) { return open(); }
  bool start_array(size_t) { return open(); }
  bool key(std::string& name) {
    open_.back().keys.push_back(std::move(name));
    return true;
  }
  bool end_array() { return add(std::move(close().values)); }
  bool end_object() {
    Container members = close();
    Json::object_t object;
    object.reserve(members.keys.size());
    for (size_t i = 0; i < members.keys.size(); ++i) {
      object.emplace_back(std::move(members.keys[i]), std::move(members.values[i]));
    }
    return add(std::move(object));
  }
  static bool parse_error(size_t, const std::string&, const Json::exception&) { return false; }

 private:
  struct Container {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool add(Json value) {
    (open_.empty() ? root_ : open_.back().values.emplace_back()) = std::move(value);
    return true;
  }
  bool open() {
    open_.emplace_back();
    return open_.size() <= kMaxNesting;
  }
  Container close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    return container;
  }

  Json& root_;
  std::vector<Container> open_;
};

}  // namespace

std::optional<Json> parse_json(std::string_view text) {
  std::optional<Json> document(std::in_place);
  Builder builder(*document);
  if (!Json::sax_parse(text, &builder)) document.reset();
  return document;
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_quote(std::string_view text) { return dump_json(Json(text)); }

}  // namespace mishap
