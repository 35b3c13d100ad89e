#include "base/environment.hpp"

#include "base/text.hpp"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace mishap {

Environment Environment::inherited() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = take_until(value, '=');
    environment.variables_.emplace(name, value);
  }
  return environment;
}

std::string Environment::get(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : found->second;
}

std::string Environment::get_either_case(std::string_view name) const {
  std::string value = get(to_lower(name));
  return value.empty() ? get(to_upper(name)) : value;
}

}  // namespace mishap
