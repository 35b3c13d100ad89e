#include "stream/pump.hpp"

namespace mishap::stream {

Task<Pumped> pump(Source& from, Sink& to) {
  for (;;) {
    const Piece piece = co_await from.read();
    if (piece.failure) co_return Pumped{.failure = piece.failure};
    to.write(piece.data, piece.chunk_left);
    if (piece.last) {
      to.finish(from.tail());
      co_return Pumped{.complete = true};
    }
    if (!co_await to.drained()) co_return Pumped{};
  }
}

Task<bool> discard(Source& body) {
  Piece piece;
  while (!piece.last) piece = co_await body.read();
  co_return !piece.failure;
}

Task<Piece> MemorySource::read() {
  const std::string_view slice = rest_.substr(0, kSliceSize);
  rest_.remove_prefix(slice.size());
  co_return Piece{.data = slice, .last = rest_.empty()};
}

Task<> send_whole(const http::WholeResponse& response, ClientStream& client) {
  client.send_head(response.head);
  MemorySource body(response);
  co_await pump(body, client.response_body());
}

}  // namespace mishap::stream
