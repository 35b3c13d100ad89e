#pragma once

#include <mutex>
#include <string>

#include "base/string_map.hpp"
#include "net/openssl.hpp"

namespace mishap::net {

/// A certificate authority whose key exists only in memory. Safe to share between threads.
class Authority {
 public:
  /// Throws SetupError.
  Authority();

  std::string certificate_pem() const;

  /// Makes `connection` present a certificate for a host name or an IP address.
  bool present(SSL* connection, const std::string& host);

 private:
  OpenSsl<X509> issue(const std::string& host);

  OpenSsl<EVP_PKEY> key_;
  OpenSsl<X509> certificate_;
  std::mutex mutex_;
  /// One key serves every leaf.
  OpenSsl<EVP_PKEY> leaf_key_;
  StringMap<OpenSsl<X509>> leaves_;
};

}  // namespace mishap::net
