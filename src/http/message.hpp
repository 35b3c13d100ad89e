#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "http/headers.hpp"

namespace mishap::http {

enum class Version : uint8_t { Http10, Http11, Http2 };

struct Head {
  Version version = Version::Http11;
  Headers headers;
  /// The size of the body that follows, if known. It is 0 where there can be none, whatever Content-Length says.
  std::optional<uint64_t> body_size = 0;

  bool has_body() const { return body_size != 0; }
  /// Sets the size and the fields that announce it. Nothing means a stream of unknown length.
  void set_body_size(std::optional<uint64_t> size);
  /// Content-Type without its parameters, in lower case.
  std::string media_type() const;
  bool is_grpc() const { return istarts_with(headers.get("content-type"), "application/grpc"); }
};

/// HTTP/2's :authority is kept as the Host field.
struct Request : Head {
  std::string method;
  /// The path and query, exactly as they came.
  std::string target;
  /// HTTP/2's :scheme is https.
  bool asks_for_tls = false;

  bool expects_continue() const { return has_body() && headers.has_token("expect", "100-continue"); }
  bool wants_upgrade() const { return headers.has("upgrade") && headers.has_token("connection", "upgrade"); }
  bool is_cors_preflight() const {
    return method == "OPTIONS" && headers.has("origin") && headers.has("access-control-request-method");
  }
};

struct Response : Head {
  int status = 200;
  std::string reason = "OK";

  static Response with_status(int status);
  bool switches_protocols() const { return status == 101; }
  bool is_interim() const { return status < 200 && !switches_protocols(); }
};

std::string_view reason_phrase(int status);

/// Whether a response with this status, to this method, may have a body.
inline bool may_have_body(std::string_view method, int status) {
  return method != "HEAD" && status >= 200 && status != 204 && status != 304;
}

/// A whole response, held in memory.
struct WholeResponse {
  Response head;
  std::string body;
  Headers trailers;

  static WholeResponse make(int status, std::string_view content_type, std::string body);
  /// mishap speaking for itself, in plain text.
  static WholeResponse explanation(int status, std::string_view text);
};

}  // namespace mishap::http
