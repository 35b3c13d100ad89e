#pragma once

#include "proxy/context.hpp"
#include "tcp/relay.hpp"

namespace mishap::proxy {

/// A listening port whose connections are relayed, byte for byte, to one origin.
struct TcpPort {
  net::Address address;
  faults::Endpoint endpoint;
  /// If the origin cannot be reached the client is reset, unless this is set.
  bool closes_when_unreachable = false;
  tcp::Relay::Meter meter;
};

/// Serves the port until it is cancelled, which closes its connections too. One worker has it to itself, because the
/// faults that refuse connections have to close the socket.
Task<> serve_tcp_port(Context& context, TcpPort port, Descriptor listener);

}  // namespace mishap::proxy
