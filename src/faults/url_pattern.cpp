#include "faults/url_pattern.hpp"

#include <fmt/format.h>

namespace mishap::faults {
namespace {

std::unexpected<std::string> never(std::string_view pattern, std::string_view why) {
  return fail(fmt::format("'{}' can never match: {}", shorten(pattern, 120), why));
}

Glob part(std::string pattern) { return pattern.empty() ? Glob() : Glob(std::move(pattern), Glob::Wildcards::Star); }

/// Whether some value of the wildcards gives a host name or an address.
bool could_be_host(std::string_view glob) {
  std::string example(glob);
  std::ranges::replace_if(example, [](char c) { return c == '*' || c == '?'; }, 'x');
  return http::Origin::from({.host = example}).has_value();
}

bool could_be_port(std::string_view glob) {
  if (!glob.contains('*')) return parse_number<uint16_t>(glob).value_or(0) != 0;
  return std::ranges::all_of(glob, [](char c) { return is_digit(c) || c == '*'; });
}

}  // namespace

Result<UrlPattern> UrlPattern::parse(std::string_view text) {
  text = trim(text);
  const http::UrlParts parts = http::split_url(text);
  UrlPattern pattern;
  pattern.text_ = text;

  std::string scheme = to_lower(parts.scheme);
  if (scheme.starts_with("ws")) scheme.replace(0, 2, "http");
  pattern.scheme_ = part(scheme);
  if (!pattern.scheme_.matches("http") && !pattern.scheme_.matches("https")) {
    return never(text, "the scheme must be http, https, ws or wss");
  }
  if (text.empty()) return fail("the URL pattern is empty; '*' matches everything");
  if (text.contains('#')) return never(text, "clients do not send the part after '#'");
  if (!parts.userinfo.empty())
    return fail("a URL pattern cannot hold a user name or password: clients send them in a header");
  if (!parts.host.empty() && !could_be_host(parts.host)) return never(text, "it has no valid host name");
  if (parts.host.contains(':') && !parts.authority.starts_with('[')) {
    return never(text, "an IPv6 address goes in brackets, as in [::1]:8080");
  }
  if (!parts.port.empty() && !could_be_port(parts.port)) return never(text, "a port is a number from 1 to 65535");

  pattern.host_ = part(http::normalize_host(parts.host));
  pattern.port_ = part(std::string(parts.port));
  pattern.path_ = part(http::decoded_path_of(parts.target));
  pattern.folds_ids_ = pattern.path_.pattern().contains(http::kAnyId);
  if (pattern.folds_ids_ && http::fold_ids(pattern.path_.pattern()) != pattern.path_.pattern())
    return never(text, "beside {id}, every id in the path has to be {id}");
  pattern.query_ = part(http::percent_decode(http::query_of(parts.target)));
  return pattern;
}

Result<UrlPattern> UrlPattern::for_host(std::string_view glob) {
  std::string_view host = trim(glob);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (!could_be_host(host) || std::ranges::count(host, ':') == 1) {
    return never(glob, "a host has no scheme, port or path; 'url' takes those");
  }
  UrlPattern pattern;
  pattern.host_ = Glob(http::normalize_host(host));
  pattern.text_ = host;
  return pattern;
}

Result<UrlPattern> UrlPattern::for_path(std::string_view glob) {
  if (glob.find_first_of("/*?") != 0) return never(glob, "a path starts with '/'");
  if (http::query_of(glob).contains('=')) return never(glob, "a path has no query; use 'url' or a 'query' condition");
  UrlPattern pattern;
  pattern.path_ = Glob(http::percent_decode(glob));
  pattern.text_ = glob;
  return pattern;
}

bool UrlPattern::matches(const http::Origin& origin) const {
  return host_.matches(origin.host) && scheme_.matches(origin.scheme()) &&
         (port_.matches_everything() || port_.matches(fmt::format_int(origin.port).c_str()));
}

bool UrlPattern::matches_query(const Subject& subject) const {
  return query_.matches_everything() || query_.matches(http::percent_decode(http::query_of(subject.request().target)));
}

}  // namespace mishap::faults
