#pragma once

#include <variant>

#include "faults/scenario.hpp"
#include "toxiproxy/wire.hpp"

namespace mishap::toxiproxy {

/// A toxic as the API shows it. Whatever reads one throws a Refusal.
class Toxic {
 public:
  /// Reads all but the attributes, whose errors come after a taken name's.
  explicit Toxic(const Fields& fields);
  /// Merges the toxicity and the attributes.
  void update(const Fields& fields);

  const std::string& name() const { return name_; }
  bool is_upstream() const { return iequals(stream_, "upstream"); }
  /// For the type `scenario`: the one that it keeps on.
  std::optional<std::string> scenario() const;
  /// For the other types. It has no match yet.
  faults::Experiment experiment() const;
  std::string to_json() const;

  using Value = std::variant<int64_t, double, std::string>;
  using Attributes = std::vector<std::pair<std::string_view, Value>>;
  struct Type;

 private:
  const Type* type_;
  std::string name_;
  std::string stream_;
  float toxicity_ = 1;
  Attributes attributes_;
};

}  // namespace mishap::toxiproxy
