#pragma once

#include "proxy/context.hpp"

namespace mishap::proxy {

/// A request that mishap makes itself, for Repeat and Compose.
struct OwnRequest {
  http::Origin origin;
  http::Request head;
  std::string body;
  /// Whom it passes for.
  faults::AppNames app;
};

/// Sends it through the rules and scenarios like any other, and gives its number once it has ended. It gives up after
/// `patience`, as a client would.
Task<uint64_t> send_own_request(Context& context, OwnRequest request, Duration patience);

}  // namespace mishap::proxy
