#pragma once

#include <string>

#include "base/environment.hpp"
#include "net/roots.hpp"

/// Java reads no PEM files, and one trust store replaces another, so mishap reads its store and writes a new one.
namespace mishap::process {

/// Adds the certificates of the store that Java would use in this environment, if there is one.
void add_java_roots(const Environment& environment, net::Roots& roots);

/// A JKS file, which Java reads with or without the password.
std::string make_java_store(const net::Roots& roots, const Environment& environment);

}  // namespace mishap::process
