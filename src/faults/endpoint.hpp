#pragma once

#include <vector>

#include "http/url.hpp"

namespace mishap::faults {

/// Where a connection leads, as a match sees it.
struct Endpoint {
  Endpoint() = default;
  explicit Endpoint(const http::Origin& destination) { add_name(destination); }

  /// For an address that a client connects to, and the names that are known for it.
  Endpoint(const std::vector<std::string>& hosts, const std::string& address, uint16_t port) {
    for (const std::string& host : hosts) add_name({.host = host, .port = port});
    add_name({.host = address, .port = port});
  }

  /// `localhost` and its two addresses stand for each other, since a client may resolve the name before it connects.
  void add_name(http::Origin name) {
    constexpr auto kLoopback = std::to_array<std::string_view>({"localhost", "127.0.0.1", "::1"});
    name.tls = true;  // So that a pattern with https:// fits a handshake.
    names.push_back(name);
    if (std::ranges::find(kLoopback, name.host) == kLoopback.end()) return;
    for (const std::string_view other : kLoopback) {
      if (other != name.host) names.push_back({.tls = true, .host = std::string(other), .port = name.port});
    }
  }

  const http::Origin& destination() const { return names.front(); }

  /// The destination, and then the other addresses that it is known by.
  std::vector<http::Origin> names;
  /// For a listening port that has experiments of its own: what their matches call it.
  uint64_t port_id = 0;
};

}  // namespace mishap::faults
