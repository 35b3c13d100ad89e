#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/glob.hpp"
#include "faults/subject.hpp"

namespace re2 {
class RE2;
}

namespace mishap::faults {

/// An operator with its operand.
class Comparison {
 public:
  enum class Operator : uint8_t { Is, IsNot, Contains, Matches, Exists, Absent, GreaterThan, LessThan };

  /// Fails for a bad regular expression or number.
  static Result<Comparison> make(Operator op, std::string operand = "");

  /// One of the things that a header, parameter or JSON Pointer names.
  struct Value {
    std::string_view text;
    /// A JSON number equals any spelling of itself.
    bool is_number = false;
  };
  bool holds(std::span<const Value> values) const;

  /// Whether no value could pass both.
  bool contradicts(const Comparison& other) const;

 private:
  bool accepts(const Value& value) const;

  Operator operator_ = Operator::Exists;
  std::string operand_;
  std::optional<long double> number_;
  std::optional<long double> json_number_;
  std::shared_ptr<const re2::RE2> regex_;
};

class Condition {
 public:
  enum class On : uint8_t { Header, Query, Json, Body, Operation };

  /// `name` is a header's or parameter's name, a JSON Pointer, text to find in the body, or an operation's name.
  /// Fails if nothing could meet the condition.
  static Result<Condition> make(On on, std::string name, std::vector<Comparison> comparisons = {});

  bool needs_body() const { return on_ != On::Header && on_ != On::Query; }
  bool holds(Subject& subject) const;

 private:
  bool holds_for_json(Subject& subject) const;
  bool all_hold(std::span<const Comparison::Value> values) const;

  On on_ = On::Header;
  std::string name_;
  Glob operation_;
  std::vector<Comparison> comparisons_;
};

}  // namespace mishap::faults
