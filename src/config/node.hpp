#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/units.hpp"

namespace mishap::config {

constexpr size_t kMaxFileSize = 16 * kMiB;

/// A value in a YAML or JSON document that knows where it was written. Each accessor throws a UsageError with the
/// file, line and column if the value is not what it asks for.
class Node {
 public:
  enum class Kind : uint8_t { Null, Scalar, List, Map };
  struct Member;

  /// Resolves aliases and merge keys, and refuses duplicate keys and documents past the limits.
  static Node parse(std::string_view text, std::string_view file_name);

  bool is(Kind kind) const { return data_->kind == kind; }

  bool quoted() const { return data_->quoted; }
  const std::string& text() const;
  bool boolean() const;
  uint64_t integer(uint64_t least, uint64_t most) const;
  /// The position of the text among `names`, ignoring case.
  size_t one_of(std::string_view kind, std::span<const std::string_view> names) const;
  /// The items of a list; anything else is a list of one.
  std::span<const Node> items() const;
  std::span<const Member> members() const;
  Json to_json(Numbers numbers = Numbers::Parsed) const;

  std::string to_yaml() const;

  /// Changed copies of a map. A new key goes first.
  Node with(std::string_view key, const Node& value) const;
  Node with(std::string_view key, const std::string& text) const;
  Node without(std::string_view key) const;

  /// Refuses a map with any other key.
  void allow_only(std::span<const std::string_view> keys) const;
  void allow_only(std::initializer_list<std::string_view> keys) const { allow_only({keys.begin(), keys.size()}); }
  /// Null if the map has no such key.
  const Node* find(std::string_view key) const;
  const Node& require(std::string_view key, std::string_view hint) const;

  [[noreturn]] void fail(std::string_view message) const;
  template <class T>
  T check(Result<T> result) const {
    if (!result) fail(result.error());
    return std::move(*result);
  }

 private:
  friend class TreeBuilder;
  struct Data {
    Kind kind = Kind::Null;
    /// An unquoted scalar may stand for a number or a boolean.
    bool quoted = false;
    int line = 0;
    int column = 0;
    /// Its size and nesting with aliases expanded.
    size_t weight = 1;
    int depth = 0;
    std::shared_ptr<const std::string> file_name;
    /// The key that it is the value of, for errors.
    std::string field;
    std::string text;
    std::vector<Node> items;
    std::vector<Member> members;
  };

  Node scalar(std::string_view text) const;
  explicit Node(std::shared_ptr<Data> data) : data_(std::move(data)) {}

  std::shared_ptr<Data> data_;
};

struct Node::Member {
  Node key;
  Node value;
};

}  // namespace mishap::config
