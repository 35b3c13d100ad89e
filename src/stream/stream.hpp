#pragma once

#include <expected>
#include <optional>
#include <string_view>

#include "async/task.hpp"
#include "base/handle.hpp"
#include "http/message.hpp"

/// The two ends of an exchange, the same for every protocol. Faults are written against these alone.
namespace mishap::stream {

/// How a stream broke, in enough detail to break another in the same way.
struct Failure {
  enum class Kind : uint8_t { Closed, Reset };
  Kind kind = Kind::Reset;
  /// More than this stream is lost. On HTTP/1 that makes no difference.
  bool whole_connection = false;
  /// HTTP/2's error code, if there was one.
  std::optional<uint32_t> code;

  static Failure closed() { return {.kind = Kind::Closed}; }
  static Failure reset() { return {}; }
};

struct Piece {
  /// Good until the reader next waits or reads.
  std::string_view data;
  /// Nothing follows: the body is complete, unless there is a failure.
  bool last = false;
  /// In a chunked body, the bytes from the start of `data` to the end of the sender's chunk.
  uint64_t chunk_left = 0;
  std::optional<Failure> failure;

  static Piece failed(Failure failure) { return {.last = true, .failure = failure}; }
};

/// What follows a complete body.
struct Tail {
  http::Headers trailers;
  /// The body ended with a TLS connection that closed without close_notify.
  bool ragged = false;
};

class Source : Pinned {
 public:
  virtual ~Source() = default;
  /// Cancelling it loses nothing.
  virtual Task<Piece> read() = 0;
  virtual const Tail& tail() const = 0;
};

class Sink : Pinned {
 public:
  virtual ~Sink() = default;
  /// Copies what it cannot send at once. With `chunk_left` the sender's chunks keep their bounds.
  virtual void write(std::string_view data, uint64_t chunk_left) = 0;
  /// Waits for room: this is the back-pressure. False if the peer takes no more.
  virtual Task<bool> drained() = 0;
  virtual void finish(const Tail& tail) = 0;
};

class ClientStream : Pinned {
 public:
  virtual ~ClientStream() = default;

  virtual http::Request& request() = 0;
  /// After a 101, this and the response's body carry the new protocol's bytes.
  virtual Source& request_body() = 0;
  /// Any number of interim heads, then one final head.
  virtual void send_head(const http::Response& head) = 0;
  virtual Sink& response_body() = 0;
  /// Takes nothing more from the client once the response is sent. On HTTP/1 the connection then closes.
  virtual void end_after_response() = 0;
  /// Breaks the stream after what has been written.
  virtual void abort(Failure how) = 0;
  /// Waits until the client is gone, and says how. Nothing means that it has only stopped sending, which on HTTP/1
  /// cannot be told from closing.
  virtual Task<std::optional<Failure>> departure() = 0;
};

/// Why an origin gave no response.
struct NoResponse {
  Failure failure;
  /// It is certain that the origin did not act on the request.
  bool unprocessed = false;
  /// For the user, where the client cannot see the cause.
  std::string problem;
  /// TLS 1.3 refuses a client only after the handshake.
  std::string tls_error;
};

/// A request whose head has been sent. Destroying it early cancels the request.
class OriginStream : public Pooled, Pinned {
 public:
  virtual ~OriginStream() = default;

  virtual Sink& request_body() = 0;
  /// The next head, interim or final.
  virtual Task<std::expected<http::Response, NoResponse>> read_head() = 0;
  virtual Source& response_body() = 0;
  virtual bool can_half_close() const = 0;
  virtual void half_close() = 0;
  /// Breaks the stream at once. Whoever is reading from it is told of a failure.
  virtual void abort(Failure how) = 0;
  /// Waits until the origin has closed its side.
  virtual Task<> departure() = 0;
};

class Handler {
 public:
  virtual ~Handler() = default;
  /// Answers or aborts the stream, unless the client leaves first.
  virtual Task<> handle(ClientStream& client) = 0;
  /// Is told of a request that was too malformed to handle.
  virtual void on_refused(std::string_view why) = 0;
};

}  // namespace mishap::stream
