#pragma once

#include <stdexcept>

#include "base/json.hpp"
#include "base/text.hpp"

/// Toxiproxy's API, as its clients know it.
namespace mishap::toxiproxy {

/// The release whose behaviour this has. Clients choose their methods by it.
constexpr std::string_view kVersion = "2.12.0";

/// A reply with an error's status.
struct Refusal : std::runtime_error {
  Refusal(int code, const std::string& text) : std::runtime_error(text), status(code) {}
  int status;
};

[[noreturn]] inline void bad_body(const std::string& why) { throw Refusal(400, "bad request body: " + why); }

/// The first JSON value in a request's body.
Json parse_body(std::string_view body);

/// A JSON object as Go reads one: keys in any letter case, and null as if it were not there. Each accessor refuses a
/// value of another type.
class Fields {
 public:
  /// The value must outlive it. Null stands for an object with no keys.
  Fields(const Json* value, std::string_view what);

  std::optional<std::string> text(std::string_view key) const;
  std::optional<bool> flag(std::string_view key) const;
  std::optional<int64_t> integer(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  Fields object(std::string_view key) const { return {find(key), key}; }

 private:
  const Json* find(std::string_view key) const;

  const Json* object_;
};

}  // namespace mishap::toxiproxy
