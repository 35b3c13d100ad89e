#pragma once

#include <filesystem>

#include "base/environment.hpp"
#include "net/address.hpp"
#include "net/roots.hpp"

namespace mishap::process {

/// Changes `environment` so that clients use the proxy and trust `roots`, and writes the files that takes into
/// `folder`. Throws SetupError.
void point_clients_at(const net::Address& proxy, const net::Roots& roots, const std::filesystem::path& folder,
                      Environment& environment);

}  // namespace mishap::process
