#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "net/roots.hpp"

namespace mishap::process {

/// The variables through which clients are told of a file of roots.
inline constexpr auto kBundleVariables =
    std::to_array<std::string_view>({"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
                                     "GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "PIP_CERT", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
                                     "HTTPLIB2_CA_CERTS", "DENO_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE"});

/// Every root that a client would trust without mishap: the system's, and those named by the variables above, by
/// wget's and git's configuration and by Java's store.
net::Roots find_roots(const Environment& environment);

/// What the user's own wgetrc says; empty if there is none.
std::string read_wgetrc(const Environment& environment);

}  // namespace mishap::process
