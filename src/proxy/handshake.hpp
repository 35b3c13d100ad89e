#pragma once

#include "proxy/context.hpp"

namespace mishap::proxy {

/// Answers a client's TLS handshake as `host`, with whichever TLS fault applies. If it fails, the connection has been
/// closed.
Task<bool> accept_tls(Context& context, net::Connection& client, const std::string& host,
                      const faults::Endpoint& endpoint, faults::Peer& peer);

}  // namespace mishap::proxy
