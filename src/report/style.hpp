#pragma once

#include <unistd.h>

#include <string>
#include <string_view>

#include "base/environment.hpp"

namespace mishap::report {

/// Colours text, or leaves it plain.
class Style {
 public:
  Style() = default;
  /// Colour only on a terminal, and never with NO_COLOR.
  Style(int fd, const Environment& environment)
      : colour_(::isatty(fd) == 1 && environment.get("NO_COLOR").empty() && environment.get("TERM") != "dumb") {}

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string dim(std::string_view text) const { return paint("2", text); }
  std::string red(std::string_view text) const { return paint("1;31", text); }
  std::string green(std::string_view text) const { return paint("1;32", text); }
  std::string yellow(std::string_view text) const { return paint("1;33", text); }

 private:
  std::string paint(const std::string& code, std::string_view text) const {
    return colour_ ? "\x1b[" + code + "m" + std::string(text) + "\x1b[0m" : std::string(text);
  }

  bool colour_ = false;
};

}  // namespace mishap::report
