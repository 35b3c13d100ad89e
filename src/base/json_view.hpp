#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/pool.hpp"

namespace boost::json {
class value;  // NOLINT(readability-identifier-naming): Boost's.
}

namespace mishap {

/// A value in a JsonDocument, or no value. Looking up what is not there gives no value, so look-ups chain.
class JsonView {
 public:
  JsonView() = default;

  /// Whether there is a value, even if it is null.
  bool exists() const { return value_ != nullptr; }
  bool is_null() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;
  bool is_true() const;
  /// Empty unless it is a string.
  std::string_view text() const;
  std::optional<double> number() const;
  /// As compact JSON.
  std::string dump() const;

  JsonView operator[](std::string_view key) const;
  /// Follows a JSON Pointer.
  JsonView at(std::string_view pointer) const;
  /// This, or `other` if this is null or not there.
  JsonView otherwise(JsonView other) const { return exists() && !is_null() ? *this : other; }
  /// Each is empty unless it is of that kind.
  PooledVector<JsonView> items() const;
  PooledVector<std::pair<std::string_view, JsonView>> members() const;
  JsonView last() const;

 private:
  friend class JsonDocument;
  explicit JsonView(const boost::json::value* value) : value_(value) {}

  const boost::json::value* value_ = nullptr;
};

/// JSON for reading only, on the path of a request: Boost.JSON parses several times as fast as the type in json.hpp,
/// but cannot print numbers as people write them.
class JsonDocument {
 public:
  /// The root is no value if `text` is not JSON, or nests deeper than kMaxNesting.
  explicit JsonDocument(std::string_view text);
  ~JsonDocument();

  JsonView root() const;

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

}  // namespace mishap
