#pragma once

#include "stream/stream.hpp"

namespace mishap::stream {

struct Pumped {
  /// The source broke; the sink is left for the caller to abort.
  std::optional<Failure> failure;
  /// The sink took the whole body.
  bool complete = false;
};

/// Moves a body at the pace of the sink, and finishes it.
Task<Pumped> pump(Source& from, Sink& to);

/// Reads a body to its end and drops it. False if it broke.
Task<bool> discard(Source& body);

/// A body that is already in memory, and must outlive this.
class MemorySource final : public Source {
 public:
  explicit MemorySource(std::string_view bytes, http::Headers trailers = {})
      : rest_(bytes), tail_{.trailers = std::move(trailers)} {}

  explicit MemorySource(const http::WholeResponse& response) : MemorySource(response.body, response.trailers) {}

  Task<Piece> read() override;
  const Tail& tail() const override { return tail_; }

 private:
  std::string_view rest_;
  Tail tail_;
};

Task<> send_whole(const http::WholeResponse& response, ClientStream& client);

/// The largest piece that a source takes from memory, so that a sink never queues much.
constexpr size_t kSliceSize = 128 * kKiB;

}  // namespace mishap::stream
