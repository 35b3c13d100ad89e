#pragma once

#include <string>
#include <vector>

namespace mishap::net {

/// The names of the process at the other end of a connection from this machine: what it was started as, its
/// executable, and what it calls itself. Empty if it cannot be found, or belongs to another user.
std::vector<std::string> peer_process_names(int socket);

}  // namespace mishap::net
