#pragma once

#include <expected>
#include <stdexcept>
#include <string>
#include <system_error>

namespace mishap {

// Exceptions are for setting up. Code that moves traffic returns its failures as values.

/// A bad flag or a bad file: the user's to mend.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The input was right, but mishap could not do its job.
struct SetupError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A mode or a flag that cannot work on this machine.
struct Unavailable : SetupError {
  Unavailable(std::string its_name, std::string why)
      : SetupError(its_name + " is unavailable: " + why), name(std::move(its_name)), reason(std::move(why)) {}
  std::string name;
  std::string reason;
};

/// A value, or a sentence for the user on why there is none.
template <class T>
using Result = std::expected<T, std::string>;

inline std::unexpected<std::string> fail(std::string why) { return std::unexpected(std::move(why)); }

/// The value, or a UsageError that blames the flag.
template <class T>
T from_flag(std::string_view flag, Result<T> result) {
  if (!result) throw UsageError(std::string(flag) + ": " + result.error());
  return std::move(*result);
}

inline std::string errno_text(int code) { return std::generic_category().message(code); }

}  // namespace mishap
