#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace mishap::http {

/// The parts of `[scheme://][userinfo@]host[:port][/path][?query]`, unchecked and undecoded.
struct UrlParts {
  std::string_view scheme;
  std::string_view userinfo;
  /// `host[:port]` as it was written.
  std::string_view authority;
  /// Without an IPv6 address's brackets.
  std::string_view host;
  std::string_view port;
  /// The path and the query.
  std::string_view target;
};

UrlParts split_url(std::string_view url);

/// Lower case, and no trailing dot.
std::string normalize_host(std::string_view host);

/// `host`, in brackets if it is an IPv6 address.
std::string bracketed(std::string_view host);

/// Where requests go.
struct Origin {
  bool tls = false;
  /// Normalised.
  std::string host;
  uint16_t port = 0;
  /// The address to dial, where the client had resolved the name for itself. Usually empty.
  std::string address;

  /// Nothing if the host or port is not valid, or the scheme is not http, https, ws or wss.
  static std::optional<Origin> from(const UrlParts& parts);

  std::string_view scheme() const { return tls ? "https" : "http"; }
  /// `host:port`.
  std::string host_port() const;
  /// As in a Host field: without the scheme's default port.
  std::string authority() const;
  /// `scheme://authority`.
  std::string url() const;
  bool operator==(const Origin&) const = default;
};

inline std::string_view path_of(std::string_view target) { return target.substr(0, target.find('?')); }
inline std::string_view query_of(std::string_view target) {
  return target.substr(std::min(target.size(), path_of(target).size() + 1));
}

/// What a request to a URL needs.
struct Location {
  Origin origin;
  std::string target;
};
/// Fails unless it is a whole http:// or https:// URL that could be sent as it is.
Result<Location> locate(std::string_view url);

constexpr std::string_view kAnyId = "{id}";
/// The path with that in place of each segment that looks like an id: a number, a UUID, or a long word with digits.
std::string fold_ids(std::string_view path);

/// Leaves only letters, digits and `-._~` as they are.
std::string percent_encode(std::string_view text);
/// Leaves a malformed escape as it is.
std::string percent_decode(std::string_view text);
inline std::string decoded_path_of(std::string_view target) { return percent_decode(path_of(target)); }

struct Parameter {
  std::string name;
  std::string value;
};

/// The decoded parameters of a query or a form.
std::vector<Parameter> parse_query(std::string_view query);

}  // namespace mishap::http
