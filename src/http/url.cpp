#include "http/url.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace mishap::http {
namespace {

constexpr auto kNone = std::string_view::npos;

uint16_t default_port(bool tls) { return tls ? 443 : 80; }

bool is_host(std::string_view host) {
  return !host.empty() && host.size() <= 253 && std::ranges::all_of(host, [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("-._:%~").contains(c);
  });
}

}  // namespace

UrlParts split_url(std::string_view url) {
  const auto authority_end = [&] { return std::ranges::find_if(url, [](char c) { return c == '/' || c == '?'; }); };
  UrlParts parts;
  if (const size_t colon = url.find("://"); colon != kNone && authority_end() > url.begin() + colon) {
    parts.scheme = url.substr(0, colon);
    url.remove_prefix(colon + 3);
  }
  parts.authority = {url.begin(), authority_end()};
  parts.target = url.substr(parts.authority.size());
  if (const size_t at = parts.authority.rfind('@'); at != kNone) {
    parts.userinfo = parts.authority.substr(0, at);
    parts.authority.remove_prefix(at + 1);
  }
  parts.host = parts.authority;
  if (const size_t colon = parts.host.rfind(':'); colon != kNone && !parts.host.ends_with(']')) {
    parts.port = parts.host.substr(colon + 1);
    parts.host = parts.host.substr(0, colon);
  }
  if (parts.host.starts_with('[') && parts.host.ends_with(']'))
    parts.host = parts.host.substr(1, parts.host.size() - 2);
  return parts;
}

std::string normalize_host(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return to_lower(host);
}

std::string bracketed(std::string_view host) {
  return host.contains(':') ? "[" + std::string(host) + "]" : std::string(host);
}

std::optional<Origin> Origin::from(const UrlParts& parts) {
  const bool tls = iequals(parts.scheme, "https") || iequals(parts.scheme, "wss");
  if (!tls && !parts.scheme.empty() && !iequals(parts.scheme, "http") && !iequals(parts.scheme, "ws"))
    return std::nullopt;
  const uint16_t port = parts.port.empty() ? default_port(tls) : parse_number<uint16_t>(parts.port).value_or(0);
  Origin origin{.tls = tls, .host = normalize_host(parts.host), .port = port};
  if (port == 0 || !is_host(origin.host)) return std::nullopt;
  return origin;
}

std::string Origin::host_port() const { return bracketed(host) + ":" + std::to_string(port); }

std::string Origin::authority() const { return port == default_port(tls) ? bracketed(host) : host_port(); }

std::string Origin::url() const { return std::string(scheme()) + "://" + authority(); }

Result<Location> locate(std::string_view url) {
  const UrlParts parts = split_url(url.substr(0, url.find('#')));
  const auto origin = Origin::from(parts);
  const bool sendable =
      parts.userinfo.empty() && std::ranges::none_of(parts.target, [](char c) { return is_control(c) || c == ' '; });
  if (!origin || parts.scheme.empty() || !sendable)
    return fail(fmt::format("'{}' is not an http:// or https:// URL without a login or spaces", shorten(url, 120)));
  return Location{.origin = *origin, .target = (parts.target.starts_with('/') ? "" : "/") + std::string(parts.target)};
}

std::string fold_ids(std::string_view path) {
  constexpr size_t kLongWord = 8;
  std::string folded;
  for (const bool ends_in_slash = path.ends_with('/'); !path.empty();) {
    const std::string_view segment = take_until(path, '/');
    // An extension or a verb is kept: 17.json, 17:cancel.
    const std::string_view stem = segment.substr(0, segment.find_first_of(".:"));
    const auto digits = static_cast<size_t>(std::ranges::count_if(stem, is_digit));
    const bool is_id =
        digits > 0 && (digits == stem.size() || digits >= 3 || (stem.size() >= kLongWord && digits >= 2));
    folded.append(is_id ? kAnyId : stem)
        .append(segment.substr(stem.size()))
        .append(path.empty() && !ends_in_slash ? "" : "/");
  }
  return folded;
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    encoded += is_letter(c) || is_digit(c) || std::string_view("-._~").contains(c)
                   ? std::string(1, c)
                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                         std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16).ptr == &text[i + 1] + 2;
    decoded += escaped ? static_cast<char>(byte) : text[i];
    if (escaped) i += 2;
  }
  return decoded;
}

std::vector<Parameter> parse_query(std::string_view query) {
  const auto decode = [](std::string_view text) {
    std::string spaced(text);
    std::ranges::replace(spaced, '+', ' ');
    return percent_decode(spaced);
  };
  std::vector<Parameter> parameters;
  while (!query.empty()) {
    std::string_view value = take_until(query, '&');
    const std::string_view name = take_until(value, '=');
    if (!name.empty()) parameters.push_back({.name = decode(name), .value = decode(value)});
  }
  return parameters;
}

}  // namespace mishap::http
