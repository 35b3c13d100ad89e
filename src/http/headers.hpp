#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/pool.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace mishap::http {

constexpr size_t kMaxHeadSize = 256 * kKiB;

struct Field {
  std::string_view name;
  std::string_view value;
};

/// Header fields in their order and letter case. They are stored as HTTP/1 lines in one string, so that passing them
/// on is one copy. Names compare without case.
class Headers {
 public:
  class Iterator {
   public:
    Iterator(const Headers& headers, size_t index) : headers_(&headers), index_(index) {}
    Field operator*() const { return headers_->field(headers_->index_[index_]); }
    void operator++() { ++index_; }
    bool operator==(const Iterator&) const = default;

   private:
    const Headers* headers_;
    size_t index_;
  };

  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, index_.size()}; }
  size_t size() const { return index_.size(); }
  bool empty() const { return index_.empty(); }

  /// The value of the first field with that name.
  std::optional<std::string_view> find(std::string_view name) const {
    if (!may_have(name)) return std::nullopt;
    for (const Field field : *this) {
      if (iequals(field.name, name)) return field.value;
    }
    return std::nullopt;
  }
  bool has(std::string_view name) const { return find(name).has_value(); }
  std::string_view get(std::string_view name) const { return find(name).value_or(""); }
  /// Whether `token` is in the comma-separated list of any field with that name.
  bool has_token(std::string_view name, std::string_view token) const;

  void add(std::string_view name, std::string_view value);
  /// Changes the value of the first such field where it stands and removes the others; or adds one.
  void set(std::string_view name, std::string_view value);
  void erase(std::string_view name);

  /// For parsers: takes whole lines as they came, after which index() must be called for each of them in order.
  void adopt_lines(std::string_view lines);
  void index(size_t line_start, size_t name_size, size_t value_start, size_t value_size);

  /// Every field, each line ending in CRLF.
  std::string_view lines() const { return lines_; }

 private:
  struct Entry {
    uint32_t line_start;
    uint32_t name_size;
    uint32_t value_start;
    uint32_t value_size;
  };

  /// One of 64 bits for a name: most look-ups are for fields that are absent, and end here.
  static constexpr uint64_t bit_of(std::string_view name) {
    return name.empty() ? 0 : uint64_t{1} << ((name.size() * 5 + static_cast<unsigned char>(name[0] & 0x1f)) % 64);
  }
  bool may_have(std::string_view name) const { return (present_ & bit_of(name)) != 0; }
  Field field(const Entry& entry) const {
    return {.name = {&lines_[entry.line_start], entry.name_size},
            .value = {&lines_[entry.value_start], entry.value_size}};
  }
  void replace(std::string_view name, std::optional<std::string_view> value);

  PooledString lines_;
  PooledVector<Entry> index_;
  uint64_t present_ = 0;
};

inline bool frames_body(std::string_view name) {
  return iequals(name, "content-length") || iequals(name, "transfer-encoding");
}

/// Whether `text` may be a method or a field name.
bool is_token(std::string_view text);

}  // namespace mishap::http
