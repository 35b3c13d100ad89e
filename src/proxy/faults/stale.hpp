#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stream/stream.hpp"
#include "traffic/firing.hpp"

namespace mishap::proxy {

using traffic::Firing;

/// What the `stale` experiments that match one request have for it, or want from it.
struct StaleRequest {
  void add(const faults::Hit& hit, faults::Subject& subject);

  std::string key;
  /// What the chosen experiment has kept, if it has.
  std::shared_ptr<const faults::KeptResponse> kept;
  /// Those with nothing kept yet. They keep the first response even if it is not their turn.
  std::vector<faults::KeptResponses*> wanting;
  bool chosen = false;
};

/// Passes a body on, and keeps the response once it is complete.
class Keeper final : public stream::Source {
 public:
  /// `firing` is settled only if it is the stale experiment's own.
  Keeper(const StaleRequest& request, const http::Response& head, stream::Source& body, Budget& budget, Firing* firing);

  Task<stream::Piece> read() override;
  const stream::Tail& tail() const override { return body_.tail(); }

 private:
  void let_go(std::string_view why);

  const StaleRequest& request_;
  stream::Source& body_;
  Firing* firing_;
  std::shared_ptr<faults::KeptResponse> response_;
};

}  // namespace mishap::proxy
