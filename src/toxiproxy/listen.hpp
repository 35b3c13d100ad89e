#pragma once

#include "proxy/listener.hpp"

namespace mishap::toxiproxy {

/// Where proxies may listen. On loopback alone, a wildcard means 127.0.0.1.
enum class Reach : bool { Loopback, Anywhere };

// Each throws a Refusal with Go's words for the error, which some test suites compare.

/// From a proxy's `listen`.
net::Address resolve_listen(const std::string& text, Reach reach);
proxy::Listener listen_at(const net::Address& address);

}  // namespace mishap::toxiproxy
