#pragma once

#include <optional>
#include <string>

#include "net/connection.hpp"
#include "stream/stream.hpp"

namespace mishap::http1 {

/// Hands each request on the connection to the handler, and ends the connection properly. If a CONNECT comes, it
/// returns its target instead, and answering is up to the caller.
Task<std::optional<std::string>> serve(net::Connection& connection, stream::Handler& handler);

/// Answers with an explanation in plain text, and closes.
Task<> refuse(net::Connection& connection, int status, std::string why);

}  // namespace mishap::http1
