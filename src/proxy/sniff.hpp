#pragma once

#include "net/connection.hpp"

namespace mishap::proxy {

enum class Protocol : uint8_t { Tls, Http1, Http2, Other, Nothing };

/// Tells from a client's first bytes what it speaks, without consuming them. Nothing means that it closed in silence.
Task<Protocol> sniff(net::Connection& client);

/// For a client that speaks TLS: the name that it asks for, or nothing. It consumes no byte.
Task<std::string> sniff_server_name(net::Connection& client);

/// Waits until the peer has sent something or ended.
Task<> first_sign_of_life(net::Connection& peer);

}  // namespace mishap::proxy
