#pragma once

#include <string_view>

#include "net/connection.hpp"
#include "stream/stream.hpp"

namespace mishap::http2 {

/// How a client with prior knowledge starts, as far as is needed to know it.
constexpr std::string_view kPrefaceStart = "PRI * HTTP/2.0\r\n";

/// Hands each stream on the connection to the handler, side by side, and ends the connection properly.
Task<> serve(net::Connection& connection, stream::Handler& handler);

}  // namespace mishap::http2
