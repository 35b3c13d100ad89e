#pragma once

#include <memory>
#include <span>

#include "net/authority.hpp"
#include "net/roots.hpp"
#include "net/tls_session.hpp"

namespace mishap::net {

constexpr std::string_view kHttp1Protocol = "http/1.1";
constexpr std::string_view kHttp2Protocol = "h2";

// Each context belongs to one worker, and sets OpenSSL up on first use: many runs never need it.

/// Stands in for any server, with certificates from an authority.
class TlsServer : Pinned {
 public:
  explicit TlsServer(Authority& authority) : authority_(authority) {}
  std::unique_ptr<TlsSession> session(std::string host, Flaw flaw = Flaw::None);

 private:
  Authority& authority_;
  uint64_t flawed_sessions_ = 0;
  OpenSsl<SSL_CTX> context_;
};

/// Connects to origins, and verifies them.
class TlsClient : Pinned {
 public:
  explicit TlsClient(const Roots& roots)
      : roots_(roots), unparsed_(roots.certificates.begin(), roots.certificates.end()) {}
  std::unique_ptr<TlsSession> session(const std::string& host, std::span<const std::string_view> protocols);

 private:
  int verify(X509_STORE_CTX* chain);
  void load_roots_holding(std::string_view bytes);

  const Roots& roots_;
  std::vector<std::string_view> unparsed_;
  OpenSsl<SSL_CTX> context_;
};

}  // namespace mishap::net
