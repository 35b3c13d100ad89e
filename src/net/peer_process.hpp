#pragma once

#include <string>
#include <vector>

#include "net/address.hpp"

namespace mishap::net {

/// The names of the process at the other end of a connection from this machine: what it was started as, its
/// executable, and what it calls itself. Empty if it cannot be found, or belongs to another user.
std::vector<std::string> peer_process_names(int socket);

#ifdef __linux__
/// The same for a process that is known.
std::vector<std::string> process_names(int pid);
/// Whether a TCP connection to that address of this machine would be refused. False if that cannot be told.
bool is_closed_port(const Address& address);
#endif

}  // namespace mishap::net
