#include "net/openssl.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace mishap::net {

void FreeOpenSsl::operator()(BIO* object) const { BIO_free(object); }
void FreeOpenSsl::operator()(EVP_PKEY* object) const { EVP_PKEY_free(object); }
void FreeOpenSsl::operator()(SSL* object) const { SSL_free(object); }
void FreeOpenSsl::operator()(SSL_CTX* object) const { SSL_CTX_free(object); }
void FreeOpenSsl::operator()(X509* object) const { X509_free(object); }

void start_openssl() { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr); }

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "unknown TLS error" : reason;
}

}  // namespace mishap::net
