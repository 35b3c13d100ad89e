#pragma once

#include <map>
#include <string>
#include <string_view>

namespace mishap {

/// Environment variables as a value, so that reading and changing them touches no global state.
class Environment {
 public:
  static Environment inherited();

  /// Empty if it is not set.
  std::string get(std::string_view name) const;
  /// The lower-case variable, else the upper-case one: the order in which most clients read proxy settings.
  std::string get_either_case(std::string_view name) const;
  void set(std::string_view name, std::string value) { variables_[std::string(name)] = std::move(value); }
  void unset(std::string_view name) { variables_.erase(std::string(name)); }
  const auto& variables() const { return variables_; }

 private:
  std::map<std::string, std::string, std::less<>> variables_;
};

}  // namespace mishap
