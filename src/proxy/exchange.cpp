#include "proxy/exchange.hpp"

#include <fmt/format.h>

#include "proxy/decision.hpp"
#include "proxy/faults/faults.hpp"
#include "proxy/recorder.hpp"
#include "stream/paced_source.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

/// A FIN this soon after the request is a client that has finished sending; a later one is a client that gave up.
constexpr Duration kHalfCloseWindow = 100ms;
/// How long to wait for the rest of a body that is going nowhere.
constexpr Duration kLostBodyPatience = 1s;

/// What a response's body passes through before any fault acts on it. Most need none of it.
struct Stages {
  std::optional<stream::PacedSource> paced;
  std::optional<stream::HeldBody> rewritten;
  std::optional<Keeper> keeper;
};

class Exchange : Pinned {
 public:
  Exchange(Context& context, stream::ClientStream& client, Passage& passage, faults::Peer& peer, Recorder* recorder)
      : context_(context),
        client_(client),
        passage_(passage),
        peer_(peer),
        recorder_(recorder),
        record_(recorder != nullptr ? &recorder->record() : nullptr),
        decision_(context, record_),
        origin_(client, passage.client, Shared::budget) {}

  Task<> handle();
  /// Ends when the client is gone.
  Task<> watch_client();

 private:
  Task<> wait_out(Duration delay);
  Task<> block(const rules::Block& block);
  Task<std::expected<http::Response, Unanswered>> fetch_head(bool with_hints);
  Task<> answer_for_origin();
  Task<> forward();
  Task<stream::Source*> set_up(Stages& stages, http::Response& head);
  Task<> pass_on(const Unanswered& unanswered);

  Context& context_;
  stream::ClientStream& client_;
  Passage& passage_;
  faults::Peer& peer_;
  /// Both are null for a request that is unseen.
  Recorder* recorder_;
  traffic::Record* record_;
  Decision decision_;
  Forwarder origin_;
  bool answering_ = false;
  bool upgraded_ = false;
};

Task<> Exchange::handle() {
  if (!passage_.unseen) {
    co_await decide({.context = context_,
                     .request = client_.request(),
                     .passage = passage_,
                     .peer = peer_,
                     .forwarder = origin_,
                     .record = record_},
                    decision_);
  }
  if (decision_.delay || decision_.fault != nullptr) recorder_->identify_client();
  if (decision_.delay) co_await wait_out(*decision_.delay);
  if (const rules::Block* entry = decision_.rules.block()) {
    co_await block(*entry);
  } else if (decision_.firing && decision_.stale.kept) {
    decision_.firing->fire("Answered with the kept response");
    co_await send_instead(*decision_.stale.kept, client_);
  } else {
    co_await (decision_.fault != nullptr && decision_.fault->replaces_answer() ? answer_for_origin() : forward());
  }
}

Task<> Exchange::wait_out(Duration delay) {
  // If the client gives up, its close lies behind its body.
  auto reading = origin_.request_body().hold(traffic::Record::kRequestCap, std::nullopt);
  reading.start();
  co_await async::sleep(delay);
}

Task<> Exchange::block(const rules::Block& block) {
  if (block.status)
    co_return co_await send_written(
        http::WholeResponse::explanation(*block.status, "this request is on the Block List"), client_);
  if (record_ != nullptr) record_->failure = "Connection reset by the Block List";
  client_.abort(stream::Failure::reset());
}

Task<std::expected<http::Response, Unanswered>> Exchange::fetch_head(bool with_hints) {
  if (decision_.local) return origin_.fetch_head(*decision_.local, with_hints);
  if (const rules::NetworkConditions* network = decision_.rules.network())
    origin_.slow_down(network->latency, network->upload.get());
  return origin_.fetch_head(*passage_.site, with_hints);
}

Task<> Exchange::answer_for_origin() {
  Firing& firing = *decision_.firing;
  if (decision_.fault->after_origin) {
    const auto head = co_await fetch_head(/*with_hints=*/false);
    if (!head) co_return co_await pass_on(head.error());
    co_await async::within(kLostBodyPatience, stream::discard(origin_.response_body()));
    co_await async::within(kLostBodyPatience, origin_.finish_upload());
    origin_.abandon();
    record_->attempt.origin_status = head->status;
    firing.begin_with(fmt::format("The origin answered {}", head->status));
  }
  co_await answer(decision_.fault->action, {.client = client_, .firing = firing, .composed = decision_.composed});
}

Task<> Exchange::forward() {
  auto head = co_await fetch_head(/*with_hints=*/true);
  if (!head) co_return co_await pass_on(head.error());
  answering_ = true;
  if (record_ != nullptr) record_->attempt.origin_status = head->status;
  std::unique_ptr<Stages> stages;
  stream::Source* body = &origin_.response_body();
  if (decision_.rules.exist() || !decision_.stale.wanting.empty()) {
    stages = std::make_unique<Stages>();
    body = co_await set_up(*stages, *head);
  }
  Delivery delivery(client_, *head, *body, Shared::budget);
  if (head->switches_protocols()) {
    upgraded_ = true;
    delivery.send_head();
    origin_.relay_upgraded_input();
  }
  co_await (decision_.fault != nullptr ? deliver(decision_.fault->action, delivery, *decision_.firing)
                                       : delivery.pass_on());
  if (delivery.complete() && origin_.is_uploading()) co_await origin_.finish_upload();
}

Task<stream::Source*> Exchange::set_up(Stages& stages, http::Response& head) {
  stream::Source* body = &origin_.response_body();
  if (const rules::NetworkConditions* network = decision_.rules.network(); network != nullptr && network->download) {
    body = &stages.paced.emplace(*body, *network->download);
  }
  if (decision_.rules.rewrite()) {
    body = &stages.rewritten.emplace(*body, Shared::budget);
    co_await decision_.rules.rewrite_response(head, *stages.rewritten);
  }
  if (!decision_.stale.wanting.empty()) {
    body = &stages.keeper.emplace(decision_.stale, head, *body, Shared::budget,
                                  decision_.firing ? &*decision_.firing : nullptr);
  }
  co_return body;
}

Task<> Exchange::pass_on(const Unanswered& unanswered) {
  if (decision_.firing) decision_.firing->let_through("the origin failed");
  if (!unanswered.problem.empty()) context_.shared.journal.note_problem(unanswered.problem);
  if (unanswered.unreachable && passage_.site->is_off_limits()) context_.shared.journal.count_miss();
  if (record_ != nullptr) {
    record_->failure = unanswered.problem;
    // So that it can be repeated once the origin is back, and known again if it is.
    if (unanswered.unreachable && !client_.request().expects_continue())
      co_await origin_.request_body().hold(traffic::Record::kRequestCap, kLostBodyPatience);
  }
  if (unanswered.unreachable && (passage_.to_proxy || passage_.site->is_off_limits())) {
    co_await send_instead(http::WholeResponse::explanation(502, unanswered.problem), client_);
  } else {
    client_.abort(unanswered.failure);
  }
}

Task<> Exchange::watch_client() {
  const Clock::time_point arrival = Clock::now();
  if (const auto failure = co_await client_.departure()) {
    if (failure->kind == stream::Failure::Kind::Reset) origin_.abort(*failure);
    co_return;
  }
  // With no fault pending, the origin can decide what the FIN means, as it would without mishap.
  const bool pending = decision_.firing && !decision_.firing->settled();
  const bool gave_up = Clock::now() - arrival > kHalfCloseWindow || (answering_ && !origin_.can_half_close());
  if (!upgraded_ && gave_up && (pending || !origin_.can_half_close())) co_return;
  if (recorder_ != nullptr && (gave_up || answering_)) recorder_->note_client_closed();
  origin_.half_close();
  co_await async::forever();
}

}  // namespace

Task<> run_exchange(Context& context, stream::ClientStream& client, Passage passage, faults::Peer& peer) {
  std::optional<Recorder> recorder;
  if (!passage.unseen && passage.number == 0) passage.number = context.shared.journal.count_request();
  if (!passage.unseen) recorder.emplace(context, client, passage, peer);
  Exchange exchange(context, recorder ? *recorder : client, passage, peer, recorder ? &*recorder : nullptr);
  co_await async::until(exchange.handle(), exchange.watch_client());
}

}  // namespace mishap::proxy
