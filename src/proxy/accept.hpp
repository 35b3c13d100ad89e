#pragma once

#include "proxy/context.hpp"

namespace mishap::proxy {

/// Gives each connection that may come in to `take`, until that returns false. Out of descriptors, it tries again.
Task<> accept_clients(Context& context, int listener, std::function<bool(Descriptor socket)> take);

}  // namespace mishap::proxy
