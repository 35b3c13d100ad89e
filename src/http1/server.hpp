#pragma once

#include <optional>
#include <string>

#include "net/connection.hpp"
#include "stream/stream.hpp"

namespace mishap::http1 {

/// Hands each request on the connection to the handler, and ends the connection properly. If a CONNECT comes, it
/// returns that instead, and answering is up to the caller.
Task<std::unique_ptr<http::Request>> serve(net::Connection& connection, stream::Handler& handler);

/// Answers, and closes.
Task<> refuse(net::Connection& connection, http::WholeResponse response);
inline Task<> refuse(net::Connection& connection, int status, std::string_view why) {
  return refuse(connection, http::WholeResponse::explanation(status, why));
}

}  // namespace mishap::http1
