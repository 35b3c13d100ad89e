#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "net/roots.hpp"

namespace mishap::process {

struct ProxyAddress {
  std::string host;
  uint16_t port = 0;
  /// `USER:PASS`, or empty.
  std::string login;
};

/// Changes `environment` so that clients use the proxy and trust `roots`, and writes the files that takes into
/// `folder`. Gives the names of the variables that it set or removed. Doing it again changes nothing. Throws
/// SetupError.
std::vector<std::string> point_clients_at(const ProxyAddress& proxy, const net::Roots& roots,
                                          const std::filesystem::path& folder, Environment& environment);

}  // namespace mishap::process
