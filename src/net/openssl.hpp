#pragma once

#include <openssl/bio.h>

#include <memory>
#include <string>

namespace mishap::net {

struct FreeOpenSsl {
  void operator()(BIO* object) const;
  void operator()(EVP_PKEY* object) const;
  void operator()(SSL* object) const;
  void operator()(SSL_CTX* object) const;
  void operator()(X509* object) const;
};

template <class T>
using OpenSsl = std::unique_ptr<T, FreeOpenSsl>;

/// Call before any other use of OpenSSL. It skips the system's configuration, which was written for the system's own
/// build and may choose key exchanges that cost ten times as much.
void start_openssl();

/// The reason for the thread's earliest pending error. Clears them all.
std::string take_openssl_error();

}  // namespace mishap::net
