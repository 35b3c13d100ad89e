#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "http/message.hpp"
#include "http/url.hpp"

namespace re2 {
class RE2;
}

namespace mishap::rules {

/// Replaces every occurrence.
class Replacement {
 public:
  /// With `regex`, `find` is an RE2 expression, and `with` may name its groups as \1.
  static Result<Replacement> make(const std::string& find, std::string with, bool regex);
  void apply(std::string& text) const;

 private:
  std::shared_ptr<const re2::RE2> find_;
  std::string with_;
};

/// What a rewrite does to a request or to a response.
struct MessageEdit {
  http::Headers set_headers;
  std::vector<std::string> remove_headers;
  std::vector<Replacement> replace_body;

  void apply(http::Headers& headers) const;
};

struct Rewrite {
  MessageEdit request;
  std::vector<http::Parameter> set_query;
  std::vector<std::string> remove_query;
  std::vector<Replacement> replace_url;

  MessageEdit response;
  std::optional<int> status;

  /// Changes the request's head, and `origin` if the new URL has another. Fails if that URL is not valid.
  Result<void> apply(http::Request& head, http::Origin& origin) const;
  void apply(http::Response& head) const;
};

}  // namespace mishap::rules
