#pragma once

#include "net/connection.hpp"

namespace mishap::tcp {

/// Passes bytes both ways until both sides have ended. A half-close stays a half-close, and a reset a reset.
Task<> relay(net::Connection& client, net::Connection& origin);

}  // namespace mishap::tcp
