#pragma once

#include "http1/parser.hpp"
#include "net/connection.hpp"
#include "stream/stream.hpp"

namespace mishap::http1 {

/// How the end of a body is marked.
enum class Framing : uint8_t { None, Length, Chunked, UntilClose };

Framing framing_of(const http::Head& head);

/// What the peer's ending means for a message that it cut short.
stream::Failure failure_of(const net::Connection& connection);

class BodyReader final : public stream::Source {
 public:
  explicit BodyReader(net::Connection& connection) : connection_(connection) {}

  void start(Framing framing, uint64_t length = 0);
  Task<stream::Piece> read() override;
  const stream::Tail& tail() const override { return tail_; }

  bool done() const { return framing_ == Framing::None; }
  bool malformed() const { return malformed_; }

 private:
  /// Nothing if that takes more input.
  std::optional<stream::Piece> take();

  net::Connection& connection_;
  Framing framing_ = Framing::None;
  uint64_t left_ = 0;
  std::optional<ChunkedDecoder> chunks_;
  stream::Tail tail_;
  bool malformed_ = false;
};

class BodyWriter final : public stream::Sink {
 public:
  explicit BodyWriter(net::Connection& connection) : connection_(connection) {}

  /// With `then_close`, finish() ends the connection's output whatever the framing.
  void start(Framing framing, bool then_close = false);
  void write(std::string_view data, uint64_t chunk_left) override;
  Task<bool> drained() override { return connection_.drained(); }
  void finish(const stream::Tail& tail) override;

  Framing framing() const { return framing_; }
  bool done() const { return done_; }

 private:
  net::Connection& connection_;
  Framing framing_ = Framing::None;
  uint64_t open_chunk_left_ = 0;
  bool then_close_ = false;
  bool done_ = false;
};

/// Queues a head whose first line is these parts.
void write_head(net::Connection& connection, std::initializer_list<std::string_view> first_line,
                const http::Headers& headers);

inline std::string_view version_text(http::Version version) {
  return version == http::Version::Http10 ? "HTTP/1.0" : "HTTP/1.1";
}

}  // namespace mishap::http1
