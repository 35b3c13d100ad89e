#pragma once

#include "proxy/context.hpp"

namespace mishap::proxy {

/// Serves one accepted connection to its end: proxy requests and CONNECT, or a forwarded port's traffic.
Task<> serve_client(Context& context, const Listener& listener, Descriptor socket);

}  // namespace mishap::proxy
