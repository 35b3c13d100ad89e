#include "proxy/faults/stale.hpp"

#include <fmt/format.h>

#include "proxy/faults/delivery.hpp"

namespace mishap::proxy {
namespace {

using Held = stream::HeldBody::Held;

constexpr size_t kBookkeeping = 512;

std::string not_kept(Held held) {
  return "the response was not kept: " + stream::explain(held, stream::kMostHeld, stream::kLongestHold);
}

}  // namespace

void StaleRequest::add(const faults::Hit& hit, faults::Subject& subject) {
  if (key.empty()) key = faults::KeptResponses::key_of(subject);
  auto found = hit.experiment->kept().find(key);
  if (!found) wanting.push_back(&hit.experiment->kept());
  if (hit.verdict != faults::Hit::Verdict::Chosen) return;
  chosen = true;
  kept = std::move(found);
}

Keeper::Keeper(const StaleRequest& request, const http::Response& head, stream::Source& body, Budget& budget,
               Firing* firing)
    : request_(request),
      body_(body),
      firing_(request.chosen ? firing : nullptr),
      response_(std::make_shared<faults::KeptResponse>(http::WholeResponse{.head = head}, Reservation(budget))) {
  // These answer one particular request, and would be nonsense as the answer to another.
  if (head.switches_protocols() || head.status == 206 || head.status == 304) {
    let_go(fmt::format("a {} response is not kept", head.status));
  } else if (!response_->memory.grow(kBookkeeping + request.key.size() + head.headers.lines().size())) {
    let_go(not_kept(Held::NoMemory));
  }
}

Task<stream::Piece> Keeper::read() {
  const stream::Piece piece = co_await body_.read();
  if (!response_) co_return piece;
  response_->body += piece.data;
  if (piece.failure) {
    let_go("the origin failed");
  } else if (response_->body.size() > stream::kMostHeld) {
    let_go(not_kept(Held::TooLarge));
  } else if (!response_->memory.grow(piece.data.size())) {
    let_go(not_kept(Held::NoMemory));
  } else if (piece.last) {
    response_->body.shrink_to_fit();
    response_->trailers = tail().trailers;
    for (faults::KeptResponses* store : request_.wanting) store->keep(request_.key, response_);
    let_go("the first response is kept for later");
  }
  co_return piece;
}

void Keeper::let_go(std::string_view why) {
  response_.reset();
  if (firing_ != nullptr) firing_->let_through(why);
}

}  // namespace mishap::proxy
