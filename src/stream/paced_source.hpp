#pragma once

#include <string>

#include "base/pace.hpp"
#include "stream/stream.hpp"

namespace mishap::stream {

/// Gives a body in slices, no faster than a pace allows.
class PacedSource final : public Source {
 public:
  PacedSource(Source& source, Pace& pace) : source_(source), pace_(pace) {}

  /// Waits until there is something to pace. False if the body ends without it.
  Task<bool> has_data();
  Task<Piece> read() override;
  const Tail& tail() const override { return source_.tail(); }

 private:
  Source& source_;
  Pace& pace_;
  /// The latest piece, whose data is what is left of `bytes_`.
  Piece piece_;
  std::string bytes_;
};

}  // namespace mishap::stream
