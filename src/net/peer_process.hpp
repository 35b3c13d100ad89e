#pragma once

#include <string>
#include <vector>

#include "net/address.hpp"

namespace mishap::net {

/// The process at the other end of a connection from this machine. 0 if it cannot be found, or belongs to another user.
int peer_process(const Address& client, const Address& server);

/// What it was started as, its executable, and what it calls itself. Empty for 0.
std::vector<std::string> process_names(int pid);

#ifdef __linux__
/// Whether a TCP connection to that address of this machine would be refused. False if that cannot be told.
bool is_closed_port(const Address& address);
#endif

}  // namespace mishap::net
