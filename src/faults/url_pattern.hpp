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
    const bool as_addressed = matches_path(subject.path()) && matches(subject.origin());
    return (as_addressed ||
            (subject.alias() != nullptr && matches_path(subject.alias_path()) && matches(*subject.alias()))) &&
           matches_query(subject);
  }
  bool matches(const http::Origin& origin) const;

  bool is_about_hosts() const { return !host_.matches_everything() || !port_.matches_everything(); }
  /// Whether it matches every request to the origins that it matches.
  bool takes_any_target() const {
    return (path_.matches_everything() || path_.pattern() == "/*") && query_.matches_everything();
  }
  bool is_about_exact_path() const { return path_.is_literal(); }
  const Glob& host() const { return host_; }
  const Glob& port() const { return port_; }
  const std::string& text() const { return text_; }

 private:
  bool matches_path(std::string_view path) const {
    return folds_ids_ ? path_.matches(http::fold_ids(path)) : path_.matches(path);
  }
  bool matches_query(const Subject& subject) const;

  Glob path_;
  Glob host_;
  Glob scheme_;
  Glob port_;
  Glob query_;
  std::string text_;
  bool folds_ids_ = false;
};

}  // namespace mishap::faults
