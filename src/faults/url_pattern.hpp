#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/glob.hpp"
#include "faults/subject.hpp"

namespace mishap::faults {

/// `[scheme://]host[:port][/path][?query]`. A part that is left out matches anything.
class UrlPattern {
 public:
  /// Each fails, with the reason, for a pattern that could never match.
  static Result<UrlPattern> parse(std::string_view text);
  static Result<UrlPattern> for_host(std::string_view glob);
  static Result<UrlPattern> for_path(std::string_view glob);

  bool matches(const Subject& subject) const {
    return path_.matches(subject.path()) && matches_query(subject) &&
           (matches(subject.origin()) || (subject.alias() != nullptr && matches(*subject.alias())));
  }
  bool matches(const http::Origin& origin) const;

  const Glob& host() const { return host_; }
  const std::string& text() const { return text_; }

 private:
  bool matches_query(const Subject& subject) const;

  Glob path_;
  Glob host_;
  Glob scheme_;
  Glob port_;
  Glob query_;
  std::string text_;
};

}  // namespace mishap::faults
