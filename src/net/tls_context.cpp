#include "net/tls_context.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/bytes.hpp"
#include "net/address.hpp"

namespace mishap::net {
namespace {

OpenSsl<SSL_CTX> new_context(const SSL_METHOD* method) {
  start_openssl();
  OpenSsl<SSL_CTX> context(SSL_CTX_new(method));
  if (!context) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_ciphersuites(context.get(), "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256");
  return context;
}

/// HTTP/2, else HTTP/1.1, else whatever the client likes best, which the origin is then asked for.
int choose_protocol(SSL*, const unsigned char** chosen, unsigned char* size, const unsigned char* offer,
                    unsigned offer_size, void*) {
  std::string_view best;
  for (std::string_view rest = as_text(offer, offer_size); !rest.empty();) {
    const std::string_view name = rest.substr(1, static_cast<unsigned char>(rest[0]));
    if (best.empty() || name == kHttp2Protocol || (name == kHttp1Protocol && best != kHttp2Protocol)) best = name;
    rest.remove_prefix(1 + name.size());
  }
  *chosen = as_bytes(best.data());
  *size = static_cast<unsigned char>(best.size());
  return SSL_TLSEXT_ERR_OK;
}

}  // namespace

std::unique_ptr<TlsSession> TlsServer::session(std::string host, Flaw flaw) {
  if (!context_) {
    context_ = new_context(TLS_server_method());
    SSL_CTX_set_options(context_.get(), SSL_OP_CIPHER_SERVER_PREFERENCE);
    // With no ticket nothing would answer the client's last flight, and Nagle's algorithm could hold its request back.
    SSL_CTX_set_num_tickets(context_.get(), 1);
    SSL_CTX_set_alpn_select_cb(context_.get(), choose_protocol, nullptr);
    const auto present = [](SSL* ssl, void* authority) {
      const TlsSession& session = TlsSession::of(ssl);
      return static_cast<Authority*>(authority)->present(ssl, session.server_name(), session.flaw()) ? 1 : 0;
    };
    SSL_CTX_set_cert_cb(context_.get(), present, &authority_);
  }
  OpenSsl<SSL> ssl(SSL_new(context_.get()));
  if (ssl) SSL_set_accept_state(ssl.get());
  if (ssl && flaw != Flaw::None) {
    // A resumed session shows no certificate. No ticket fits a context that is new.
    const std::string context = std::to_string(++flawed_sessions_);
    SSL_set_session_id_context(ssl.get(), as_bytes(context.data()), static_cast<unsigned>(context.size()));
  }
  return std::make_unique<TlsSession>(std::move(ssl), std::move(host), flaw);
}

std::unique_ptr<TlsSession> TlsClient::session(const std::string& host, std::span<const std::string_view> protocols) {
  if (!context_) {
    context_ = new_context(TLS_client_method());
    SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
    // A certificate that the user names is trusted even if it is not a root, as in curl.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context_.get()), X509_V_FLAG_PARTIAL_CHAIN);
    for (const auto& folder : roots_.folders) SSL_CTX_load_verify_dir(context_.get(), folder.c_str());
    SSL_CTX_set_cert_verify_callback(
        context_.get(), [](X509_STORE_CTX* chain, void* self) { return static_cast<TlsClient*>(self)->verify(chain); },
        this);
    SSL_CTX_set_client_cert_cb(context_.get(), [](SSL* ssl, X509**, EVP_PKEY**) {
      TlsSession::of(ssl).note_certificate_request();
      return 0;
    });
  }
  OpenSsl<SSL> ssl(SSL_new(context_.get()));
  if (!ssl) throw std::bad_alloc();
  SSL_set_connect_state(ssl.get());
  SSL_set1_host(ssl.get(), host.c_str());
  if (!Address::parse(host)) SSL_set_tlsext_host_name(ssl.get(), host.c_str());
  std::string offer;
  for (const std::string_view name : protocols) offer.append(1, static_cast<char>(name.size())).append(name);
  SSL_set_alpn_protos(ssl.get(), as_bytes(offer.data()), static_cast<unsigned>(offer.size()));
  return std::make_unique<TlsSession>(std::move(ssl), host);
}

int TlsClient::verify(X509_STORE_CTX* chain) {
  STACK_OF(X509)* sent = X509_STORE_CTX_get0_untrusted(chain);
  // An issuer's certificate nearly always holds its name byte for byte, so only those that do are parsed at first.
  for (int i = 0; i < sk_X509_num(sent); ++i) {
    const unsigned char* name = nullptr;
    size_t size = 0;
    X509_NAME_get0_der(X509_get_issuer_name(sk_X509_value(sent, i)), &name, &size);
    load_roots_holding(as_text(name, size));
  }
  ERR_clear_error();
  if (X509_verify_cert(chain) == 1) return 1;
  // Names can be equal in other encodings too. A context verifies only once, so the second try needs its own.
  load_roots_holding("");
  const Handle<X509_STORE_CTX, X509_STORE_CTX_free> again(X509_STORE_CTX_new());
  if (!again ||
      X509_STORE_CTX_init(again.get(), X509_STORE_CTX_get0_store(chain), X509_STORE_CTX_get0_cert(chain), sent) != 1 ||
      X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(again.get()), X509_STORE_CTX_get0_param(chain)) != 1) {
    return 0;
  }
  const bool trusted = X509_verify_cert(again.get()) == 1;
  X509_STORE_CTX_set_error(chain, X509_STORE_CTX_get_error(again.get()));
  ERR_clear_error();
  return trusted ? 1 : 0;
}

void TlsClient::load_roots_holding(std::string_view bytes) {
  std::erase_if(unparsed_, [&](std::string_view der) {
    if (::memmem(der.data(), der.size(), bytes.data(), bytes.size()) == nullptr && !bytes.empty()) return false;
    const unsigned char* next = as_bytes(der.data());
    const OpenSsl<X509> root(d2i_X509(nullptr, &next, static_cast<long>(der.size())));
    if (root) X509_STORE_add_cert(SSL_CTX_get_cert_store(context_.get()), root.get());
    return true;
  });
}

}  // namespace mishap::net
