#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace mishap {
namespace {

/// Builds a document from parser events. The library's own builder has no nesting limit, and searches an ordered
/// object for each key that it adds, which is quadratic.
class Builder {
 public:
  Builder(Json& root, Numbers numbers) : root_(root), numbers_(numbers) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& spelling) {
    return add(numbers_ == Numbers::Parsed ? Json(value)
                                           : Json::binary(std::vector<uint8_t>(spelling.begin(), spelling.end())));
  }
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
  Numbers numbers_;
  std::vector<Container> open_;
};

void append_compact(const Json& value, std::string& out) {
  if (value.is_binary()) {
    out.append(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_string()) {
    out += json_quote(value.get_ref<const std::string&>());
  } else if (!value.is_structured()) {
    out += value.dump();
  } else {
    out += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin()) out += ',';
      if (value.is_object()) out.append(json_quote(item.key())) += ':';
      append_compact(*item, out);
    }
    out += value.is_object() ? '}' : ']';
  }
}

std::string dump_plainly(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::optional<Json> parse(std::string_view text, Numbers numbers, bool whole) {
  std::optional<Json> document(std::in_place);
  Builder builder(*document, numbers);
  if (!Json::sax_parse(text, &builder, Json::input_format_t::json, whole)) document.reset();
  return document;
}

}  // namespace

std::optional<Json> parse_json(std::string_view text, Numbers numbers) { return parse(text, numbers, /*whole=*/true); }

std::optional<Json> parse_first_json(std::string_view text, Numbers numbers) {
  return parse(text, numbers, /*whole=*/false);
}

std::string dump_json(const Json& value, int indent) {
  if (indent >= 0) return dump_plainly(value, indent);
  std::string out;
  append_compact(value, out);
  return out;
}

std::string explain_json_error(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    // What it last read is left out: that may be a credential.
    const std::string_view what = error.what();
    const std::string_view message = what.substr(what.find(' ') + 1);
    return std::string(message.substr(0, message.find("; last read")));
  }
  return "it nests deeper than the limit of " + std::to_string(kMaxNesting);
}

std::string json_quote(std::string_view text) {
  std::string quoted;
  quoted.reserve(text.size() + 2);
  quoted += '"';
  for (const char c : text) {
    // Making a serializer costs more than most strings do, so it is left for those with something unusual.
    if (is_control(c) || (c & 0x80) != 0) return dump_plainly(Json(text), -1);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  quoted += '"';
  return quoted;
}

}  // namespace mishap
