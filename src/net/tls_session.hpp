#pragma once

#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "net/authority.hpp"

namespace mishap::net {

/// One end of a TLS connection, as a conversion between buffers. It never touches a socket, so the records of a
/// whole turn go out in one write.
class TlsSession : Pinned {
 public:
  enum class State : uint8_t { Handshaking, Open, Closed, Failed };

  /// `host` is the name to present or verify, unless the client names another.
  TlsSession(OpenSsl<SSL> ssl, std::string host, Flaw flaw = Flaw::None);
  static TlsSession& of(const SSL* ssl);

  /// Takes all of `cipher`. Appends what it decrypts to `plain`, and what the peer must be sent to `wire`.
  void receive(std::string_view cipher, Buffer& plain, Buffer& wire);
  void send(std::string_view plain, Buffer& wire);
  void send_close_notify(Buffer& wire);

  /// Closed means that the peer has sent close_notify; sending still works.
  State state() const { return state_; }
  const std::string& error() const { return error_; }
  /// What ALPN agreed on; empty if nothing.
  std::string_view protocol() const;
  /// The name that the client asked for, else the host.
  std::string server_name() const;
  /// Of the certificate that this end is to present.
  Flaw flaw() const { return flaw_; }
  /// The server knows none of the protocols that were offered.
  bool protocol_refused() const { return protocol_refused_; }
  void note_certificate_request() { certificate_requested_ = true; }

 private:
  static const BIO_METHOD* buffer_method();
  /// After an OpenSSL call that did not succeed.
  void note_outcome(int result);

  OpenSsl<SSL> ssl_;
  std::string host_;
  std::string error_;
  std::string_view cipher_;
  Buffer* wire_ = nullptr;
  State state_ = State::Handshaking;
  Flaw flaw_;
  bool protocol_refused_ = false;
  bool certificate_requested_ = false;
};

}  // namespace mishap::net
