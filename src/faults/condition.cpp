#include "faults/condition.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

namespace mishap::faults {
namespace {

/// In a type that holds 64-bit integers exactly, so that large ids do not compare equal to their neighbours.
std::optional<long double> to_number(std::string_view text) {
  if (const auto integer = parse_number<int64_t>(text)) return *integer;
  if (const auto integer = parse_number<uint64_t>(text)) return *integer;
  const auto real = parse_number<double>(text);
  if (real && std::isfinite(*real)) return *real;
  return std::nullopt;
}

bool is_json_pointer(const std::string& text) { return RE2::FullMatch(text, "(?s)(/([^~]|~[01])*)?"); }

}  // namespace

Result<Comparison> Comparison::make(Operator op, std::string operand) {
  Comparison comparison;
  comparison.operator_ = op;
  comparison.number_ = to_number(operand);
  // The parser of bodies may round the last digit otherwise, so a number from there is compared with one from there.
  const JsonDocument as_json(operand);
  comparison.json_number_ = as_json.root().number() ? to_number(as_json.root().dump()) : comparison.number_;
  if ((op == Operator::GreaterThan || op == Operator::LessThan) && !comparison.number_) {
    return fail(fmt::format("'{}' is not a number", shorten(operand, 40)));
  }
  if (op == Operator::Matches) {
    comparison.regex_ = std::make_shared<const RE2>(operand, RE2::Quiet);
    if (!comparison.regex_->ok()) return fail("not a valid RE2 expression: " + comparison.regex_->error());
  }
  comparison.operand_ = std::move(operand);
  return comparison;
}

bool Comparison::holds(std::span<const Value> values) const {
  const bool negated = operator_ == Operator::IsNot || operator_ == Operator::Absent;
  return std::ranges::any_of(values, [&](const Value& value) { return accepts(value); }) != negated;
}

bool Comparison::accepts(const Value& value) const {
  const std::optional<long double>& bound = value.is_number ? json_number_ : number_;
  switch (operator_) {
    case Operator::Is:
    case Operator::IsNot:
      return value.is_number ? to_number(value.text) == bound : value.text == operand_;
    case Operator::Contains:
      return value.text.contains(operand_);
    case Operator::Matches:
      return RE2::PartialMatch({value.text.data(), value.text.size()}, *regex_);
    case Operator::GreaterThan:
    case Operator::LessThan: {
      const auto number = to_number(value.text);
      return number && (operator_ == Operator::GreaterThan ? number > bound : number < bound);
    }
    default:
      return true;
  }
}

bool Comparison::contradicts(const Comparison& other) const {
  if (operator_ == Operator::Absent) return other.operator_ != Operator::Absent && other.operator_ != Operator::IsNot;
  if (operator_ == Operator::Is) return other.operator_ == Operator::IsNot && operand_ == other.operand_;
  return operator_ == Operator::GreaterThan && other.operator_ == Operator::LessThan && number_ >= other.number_;
}

Result<Condition> Condition::make(On on, std::string name, std::vector<Comparison> comparisons) {
  for (const Comparison& one : comparisons) {
    if (std::ranges::any_of(comparisons, [&](const Comparison& other) { return one.contradicts(other); })) {
      return fail("this condition can never match: its operators contradict each other");
    }
  }
  Condition condition;
  if (on == On::Json) {
    if (!is_json_pointer(name))
      return fail(fmt::format("'{}' is not a JSON Pointer, such as /variables/total", shorten(name, 80)));
  } else if (name.empty()) {
    return fail("this condition needs a value");
  } else if (on == On::Header && !http::is_token(name)) {
    return fail(fmt::format("'{}' can never match: it is not a header's name", shorten(name, 80)));
  } else if (on == On::Operation) {
    condition.operation_ = Glob(name);
  }
  condition.on_ = on;
  condition.name_ = std::move(name);
  condition.comparisons_ = std::move(comparisons);
  if (condition.comparisons_.empty()) condition.comparisons_.emplace_back();
  return condition;
}

bool Condition::holds(Subject& subject) const {
  std::vector<Comparison::Value> values;
  switch (on_) {
    case On::Header:
      if (!subject.request().headers.has(name_)) break;
      for (const http::Field field : subject.request().headers) {
        if (iequals(field.name, name_)) values.push_back({.text = field.value});
      }
      break;
    case On::Query:
      for (const http::Parameter& parameter : subject.parameters()) {
        if (parameter.name == name_) values.push_back({.text = parameter.value});
      }
      break;
    case On::Json:
      return holds_for_json(subject);
    case On::Body: {
      // Unlike string_view::find, memmem stays linear on repetitive text.
      const std::string_view body = subject.body().value_or("");
      return ::memmem(body.data(), body.size(), name_.data(), name_.size()) != nullptr;
    }
    case On::Operation:
      return std::ranges::any_of(subject.operations(), [&](const auto& name) { return operation_.matches(name); });
  }
  return all_hold(values);
}

bool Condition::holds_for_json(Subject& subject) const {
  if (!subject.body()) return false;
  const JsonView value = subject.json().at(name_);
  if (!value.exists()) return all_hold({});
  const std::string written = value.is_string() ? "" : value.dump();
  return all_hold(std::array{
      Comparison::Value{.text = value.is_string() ? value.text() : written, .is_number = value.number().has_value()}});
}

bool Condition::all_hold(std::span<const Comparison::Value> values) const {
  return std::ranges::all_of(comparisons_, [&](const Comparison& comparison) { return comparison.holds(values); });
}

}  // namespace mishap::faults
