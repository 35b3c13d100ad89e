#include "http1/body.hpp"

#include <fmt/format.h>

namespace mishap::http1 {

using End = net::Connection::End;
using stream::Failure;
using stream::Piece;

Framing framing_of(const http::Head& head) {
  if (head.body_size) return head.has_body() ? Framing::Length : Framing::None;
  return is_chunked(head.headers) ? Framing::Chunked : Framing::UntilClose;
}

Failure failure_of(const net::Connection& connection) {
  return connection.end() == End::Reset ? Failure::reset() : Failure::closed();
}

void BodyReader::start(Framing framing, uint64_t length) {
  framing_ = framing;
  left_ = length;
  if (framing == Framing::Chunked) chunks_.emplace();
}

Task<Piece> BodyReader::read() {
  for (;;) {
    if (const auto piece = take()) {
      if (piece->last && !piece->failure) framing_ = Framing::None;
      co_return *piece;
    }
    if (connection_.end() != End::NotYet) co_return Piece::failed(failure_of(connection_));
    co_await connection_.more_input();
  }
}

std::optional<Piece> BodyReader::take() {
  if (done()) return Piece{.last = true};
  if (malformed_) return Piece::failed(Failure::reset());
  Piece piece{.data = connection_.input()};
  size_t used = piece.data.size();
  if (framing_ == Framing::Length) {
    used = std::min<uint64_t>(used, left_);
    left_ -= used;
    piece = {.data = piece.data.substr(0, used), .last = left_ == 0};
  } else if (framing_ == Framing::Chunked && chunks_) {
    const ChunkedDecoder::Step step = chunks_->next(piece.data, tail_.trailers);
    used = step.used;
    malformed_ = step.malformed;
    piece = malformed_ ? Piece::failed(Failure::reset())
                       : Piece{.data = step.data, .last = step.done, .chunk_left = step.chunk_left};
  } else {
    tail_.ragged = connection_.end() == End::Ragged;
    piece.last = tail_.ragged || connection_.end() == End::Orderly;
  }
  connection_.consume(used);
  if (piece.data.empty() && !piece.last) return std::nullopt;
  return piece;
}

void BodyWriter::start(Framing framing, bool then_close) {
  framing_ = framing;
  then_close_ = then_close || framing == Framing::UntilClose;
  done_ = false;
}

void BodyWriter::write(std::string_view data, uint64_t chunk_left) {
  if (data.empty() || framing_ == Framing::None) return;
  if (framing_ != Framing::Chunked) {
    connection_.write(data);
    return;
  }
  if (open_chunk_left_ == 0) {
    open_chunk_left_ = std::max<uint64_t>(chunk_left, data.size());
    connection_.queue({fmt::format("{:x}\r\n", open_chunk_left_)});
  }
  connection_.write(data);
  open_chunk_left_ -= data.size();
  if (open_chunk_left_ == 0) connection_.queue({"\r\n"});
}

void BodyWriter::finish(const stream::Tail& tail) {
  if (framing_ == Framing::Chunked) write_head(connection_, {"0"}, tail.trailers);
  if (then_close_) connection_.end_output(tail.ragged);
  done_ = true;
}

void write_head(net::Connection& connection, std::initializer_list<std::string_view> first_line,
                const http::Headers& headers) {
  connection.queue(first_line);
  connection.queue({"\r\n", headers.lines(), "\r\n"});
}

}  // namespace mishap::http1
