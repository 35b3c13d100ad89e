#pragma once

#include <mutex>
#include <string>

#include "base/string_map.hpp"
#include "net/openssl.hpp"

namespace mishap::net {

/// The one thing that is wrong with a certificate.
enum class Flaw : uint8_t { None, Expired, WrongHost, Untrusted };

/// A certificate authority. Safe to share between threads.
class Authority {
 public:
  /// A new one, whose key exists only in memory. Throws SetupError.
  explicit Authority(long days = 90);
  /// The key and certificate of a new one that lasts for years.
  static std::string new_lasting_pem();
  /// Null if the text is damaged, or the certificate has expired.
  static std::unique_ptr<Authority> from_pem(std::string_view pem);

  std::string certificate_pem() const;

  /// Makes `connection` present a certificate for a host name or an IP address.
  bool present(SSL* connection, const std::string& host, Flaw flaw);

 private:
  Authority(OpenSsl<EVP_PKEY> key, OpenSsl<X509> certificate)
      : key_(std::move(key)), certificate_(std::move(certificate)) {}
  OpenSsl<X509> issue(const std::string& host, long days);

  OpenSsl<EVP_PKEY> key_;
  OpenSsl<X509> certificate_;
  std::mutex mutex_;
  /// One key serves every leaf.
  OpenSsl<EVP_PKEY> leaf_key_;
  StringMap<OpenSsl<X509>> leaves_;
  StringMap<OpenSsl<X509>> expired_leaves_;
  /// An authority that nobody has been told of.
  std::unique_ptr<Authority> stranger_;
};

}  // namespace mishap::net
