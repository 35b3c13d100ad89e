#include "net/tls_session.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace mishap::net {

constexpr size_t kLargestRecord = 16 * kKiB;
constexpr size_t kRecordOverhead = 64;

TlsSession::TlsSession(OpenSsl<SSL> ssl, std::string host, Flaw flaw)
    : ssl_(std::move(ssl)), host_(std::move(host)), flaw_(flaw) {
  BIO* buffers = ssl_ ? BIO_new(buffer_method()) : nullptr;
  if (buffers == nullptr) throw std::bad_alloc();
  BIO_set_data(buffers, this);
  BIO_set_init(buffers, 1);
  SSL_set_bio(ssl_.get(), buffers, buffers);
}

TlsSession& TlsSession::of(const SSL* ssl) { return *static_cast<TlsSession*>(BIO_get_data(SSL_get_rbio(ssl))); }

const BIO_METHOD* TlsSession::buffer_method() {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "mishap buffers");
    BIO_meth_set_read_ex(method, [](BIO* bio, char* out, size_t room, size_t* count) {
      std::string_view& cipher = static_cast<TlsSession*>(BIO_get_data(bio))->cipher_;
      *count = cipher.copy(out, room);
      cipher.remove_prefix(*count);
      BIO_clear_retry_flags(bio);
      if (*count == 0) BIO_set_retry_read(bio);
      return *count == 0 ? 0 : 1;
    });
    BIO_meth_set_write_ex(method, [](BIO* bio, const char* bytes, size_t size, size_t* count) {
      static_cast<TlsSession*>(BIO_get_data(bio))->wire_->append({bytes, size});
      *count = size;
      return 1;
    });
    BIO_meth_set_ctrl(method, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return method;
  }();
  return kMethod;
}

void TlsSession::receive(std::string_view cipher, Buffer& plain, Buffer& wire) {
  cipher_ = cipher;
  wire_ = &wire;
  if (state_ == State::Handshaking) {
    const int result = SSL_do_handshake(ssl_.get());
    if (result == 1) {
      state_ = State::Open;
    } else {
      note_outcome(result);
    }
  }
  // OpenSSL takes one record at a time and each read has room for it all, so nothing is left inside at the end.
  while (state_ == State::Open && !cipher_.empty()) {
    const std::span<char> room = plain.space(kLargestRecord);
    size_t count = 0;
    if (SSL_read_ex(ssl_.get(), room.data(), room.size(), &count) != 1) note_outcome(0);
    plain.commit(count);
  }
  cipher_ = {};
}

void TlsSession::send(std::string_view plain, Buffer& wire) {
  if (state_ == State::Failed || plain.empty()) return;
  wire_ = &wire;
  wire.space(plain.size() + ((plain.size() / kLargestRecord + 1) * kRecordOverhead));
  size_t count = 0;
  if (SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &count) != 1) note_outcome(0);
}

void TlsSession::send_close_notify(Buffer& wire) {
  wire_ = &wire;
  if (state_ != State::Open && state_ != State::Closed) return;
  if (SSL_shutdown(ssl_.get()) < 0) ERR_clear_error();
}

void TlsSession::note_outcome(int result) {
  const int error = SSL_get_error(ssl_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_ZERO_RETURN && state_ != State::Handshaking) {
    state_ = State::Closed;
    return;
  }
  state_ = State::Failed;
  protocol_refused_ = ERR_GET_REASON(ERR_peek_error()) == SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL;
  error_ = take_openssl_error();
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    error_ = std::string("its certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
  } else if (certificate_requested_) {
    error_ = "it wants a client certificate (" + error_ + ")";
  }
}

std::string_view TlsSession::protocol() const {
  const unsigned char* name = nullptr;
  unsigned size = 0;
  SSL_get0_alpn_selected(ssl_.get(), &name, &size);
  return as_text(name, size);
}

std::string TlsSession::server_name() const {
  const char* asked = SSL_get_servername(ssl_.get(), TLSEXT_NAMETYPE_host_name);
  std::string name = asked == nullptr ? host_ : to_lower(asked);
  if (name.ends_with('.')) name.pop_back();
  return name;
}

}  // namespace mishap::net
