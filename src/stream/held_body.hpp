#pragma once

#include <string>

#include "base/budget.hpp"
#include "stream/stream.hpp"

namespace mishap::stream {

/// The most of a response that is held in order to see it whole.
constexpr size_t kMostHeld = 64 * kMiB;
constexpr Duration kLongestHold = 10s;

/// A body that can be looked at before it is passed on: read() gives what was held, and then the rest as it comes.
class HeldBody final : public Source {
 public:
  enum class Held : uint8_t { Whole, TooLarge, TooSlow, NoMemory, Broken };

  /// While no more than `replayable` bytes have been read, they are remembered for rewind().
  HeldBody(Source& source, Budget& budget, size_t replayable = 0)
      : source_(source), memory_(budget), replayable_(replayable) {}

  /// Saves copying as a body of known size arrives.
  void expect(size_t size) { held_.reserve(size); }
  /// Reads ahead to the end, or until more than `limit` bytes are held or `patience` has run out.
  Task<Held> hold(size_t limit, std::optional<Duration> patience);
  std::string_view held() const { return held_; }
  bool is_whole() const { return ended_ && !failure_ && !forgotten_; }
  /// Only for a whole body of which nothing has been read.
  void replace(std::string bytes) { held_ = std::move(bytes); }

  Task<Piece> read() override;
  const Tail& tail() const override { return source_.tail(); }

  /// Makes read() start again. False if some of what was read has been forgotten.
  bool rewind();

 private:
  Task<Held> read_ahead(size_t limit);
  void keep(const Piece& piece);

  Source& source_;
  Reservation memory_;
  size_t replayable_;
  std::string held_;
  size_t position_ = 0;
  std::optional<Failure> failure_;
  bool ended_ = false;
  bool forgotten_ = false;
};

/// Why a body is not held whole, as in "it is larger than the limit of 16 MiB".
std::string explain(HeldBody::Held held, size_t limit, Duration patience);

}  // namespace mishap::stream
