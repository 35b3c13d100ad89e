#pragma once

#include <optional>
#include <span>
#include <vector>

#include "async/task.hpp"
#include "base/error.hpp"
#include "base/handle.hpp"
#include "net/address.hpp"

namespace mishap::net {

// Every socket made here is TCP, non-blocking, closed on exec, and sends without delay.

/// Fails with errno's value.
std::expected<Descriptor, int> listen_on(const Address& address);
/// Keeps the port from being given to another socket, while connections to it are refused. Invalid where the system
/// cannot do both.
Descriptor reserve_port(const Address& address);
/// Holds the port, and leaves attempts to connect to it unanswered. Fails with errno's value.
std::expected<Descriptor, int> deafen_port(const Address& address);

/// Two ends of one connection over loopback. Unlike a local socket pair it carries resets.
Result<std::pair<Descriptor, Descriptor>> connected_pair();

/// Invalid, with errno set, if there is nothing to accept.
Descriptor accept_from(int listener);

/// Tries the addresses in turn, starting on the next if one is slow, and gives the first that connects.
Task<Result<Descriptor>> connect_to(std::vector<Address> addresses);

/// Makes closing the socket send a reset.
void reset_on_close(int socket);

/// How many of the bytes written the peer's kernel has not acknowledged. Nothing where the system cannot say.
std::optional<size_t> unacknowledged_bytes(int socket);

}  // namespace mishap::net
