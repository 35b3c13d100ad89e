#include "proxy/exchange.hpp"

#include <fmt/format.h>

#include "proxy/faults/faults.hpp"
#include "proxy/faults/stale.hpp"
#include "proxy/forwarder.hpp"
#include "proxy/stand_in.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

using faults::Hit;
using Held = stream::HeldBody::Held;

/// A FIN this soon after the request is a client that has finished sending; a later one is a client that gave up.
constexpr Duration kHalfCloseWindow = 100ms;
/// How long a request body of unknown length is held for conditions. It may be a stream that waits for the response.
constexpr Duration kBodyPatience = 10s;
constexpr Duration kGrpcBodyPatience = 250ms;
/// With after_origin, how long the origin gets to finish a body that nobody will see.
constexpr Duration kLostBodyPatience = 1s;

class Exchange : Pinned {
 public:
  Exchange(Context& context, stream::ClientStream& client, Passage passage, faults::Peer& peer)
      : lineup_(context.lineup),
        shared_(context.shared),
        journal_(context.shared.journal),
        budget_(Shared::budget),
        client_(client),
        passage_(std::move(passage)),
        peer_(peer),
        origin_(client, passage_.client, budget_) {}

  Task<> handle();
  /// Ends when the client is gone.
  Task<> watch_client();

 private:
  Task<> decide();
  Task<Result<void>> read_body(faults::Subject& subject);
  void adopt(const faults::Plan& plan, faults::Subject& subject);
  Task<> compose_for(const Hit& hit, faults::Subject& subject, bool body_tried);
  void call_in_stand_in(const faults::Plan& plan, const faults::Subject& subject);
  Upstream& upstream() { return stand_in_ ? static_cast<Upstream&>(*stand_in_) : *passage_.site; }
  Task<> answer_for_origin();
  Task<> forward();
  Task<> pass_on(const Unanswered& unanswered);

  /// Keeps the experiments alive.
  std::shared_ptr<const faults::Lineup> lineup_;
  Shared& shared_;
  traffic::Journal& journal_;
  Budget& budget_;
  stream::ClientStream& client_;
  Passage passage_;
  faults::Peer& peer_;
  std::optional<StandIn> stand_in_;
  Forwarder origin_;
  uint64_t number_ = journal_.count_request();
  std::optional<Duration> delay_;
  /// The fault whose action applies, and its firing.
  const faults::Fault* fault_ = nullptr;
  std::optional<Firing> firing_;
  std::optional<http::WholeResponse> composed_;
  StaleRequest stale_;
  bool answering_ = false;
  bool upgraded_ = false;
};

Task<> Exchange::handle() {
  co_await decide();
  if (delay_) co_await async::sleep(*delay_);
  if (firing_ && stale_.kept) {
    firing_->fire("Answered with the kept response");
    co_await send_instead(*stale_.kept, client_);
  } else if (fault_ != nullptr && fault_->replaces_answer()) {
    co_await answer_for_origin();
  } else {
    co_await forward();
  }
}

Task<> Exchange::decide() {
  faults::Subject subject(client_.request(), passage_.site->origin(), peer_,
                          {.origin = passage_.alias.get(), .path = passage_.alias_path});
  const auto candidates = lineup_->candidates(subject);
  const bool needs_body = std::ranges::any_of(candidates, &faults::LiveExperiment::needs_body);
  if (needs_body && !subject.body()) {
    const auto read = co_await read_body(subject);
    if (!read &&
        std::ranges::any_of(candidates, [](const auto* live) { return live->definition().match.needs_body(); })) {
      journal_.note_problem(fmt::format("the body of {} matched no body condition: {}",
                                        traffic::RequestLine(number_, subject).describe(), read.error()));
    }
  }
  const faults::Plan plan = candidates.empty() ? faults::Plan() : faults::decide(candidates, subject, Clock::now());
  adopt(plan, subject);
  if (plan.actor && is_composed(plan.actor->fault().action, subject))
    co_await compose_for(*plan.actor, subject, needs_body);
  if (passage_.site->is_off_limits()) call_in_stand_in(plan, subject);
}

Task<> Exchange::compose_for(const Hit& hit, faults::Subject& subject, bool body_tried) {
  // Only now, so that a request that is not broken costs nothing for its size. One that cannot be read still is.
  if (!body_tried && !subject.body()) std::ignore = co_await read_body(subject);
  auto response = compose(fault_->action, subject, hit.draw(faults::LiveExperiment::Draw::Reply));
  if (response) {
    composed_ = std::move(*response);
  } else {
    firing_->let_through(response.error());
    fault_ = nullptr;
  }
}

void Exchange::call_in_stand_in(const faults::Plan& plan, const faults::Subject& subject) {
  const llm::Provider* provider = llm::provider_at(subject);
  for (const Hit& hit : plan.hits) {
    const std::string& named = hit.experiment->definition().provider;
    if (provider == nullptr && !named.empty()) provider = llm::find_provider(named).value_or(nullptr);
  }
  if (provider != nullptr) stand_in_.emplace(*provider, subject.origin(), shared_, fault_);
}

Task<Result<void>> Exchange::read_body(faults::Subject& subject) {
  const http::Request& request = client_.request();
  const Duration patience = request.is_grpc() ? kGrpcBodyPatience : kBodyPatience;
  Held held = Held::TooLarge;
  if (request.body_size.value_or(0) <= faults::kMaxBodyForConditions) {
    origin_.invite_body();
    held = co_await origin_.request_body().hold(faults::kMaxBodyForConditions,
                                                request.body_size ? std::nullopt : std::optional(patience));
  }
  if (held == Held::Whole) co_return subject.set_body(origin_.request_body().held());
  co_return fail(stream::explain(held, faults::kMaxBodyForConditions, patience));
}

void Exchange::adopt(const faults::Plan& plan, faults::Subject& subject) {
  journal_.note_request(number_, subject, !plan.hits.empty());
  std::shared_ptr<const traffic::RequestLine> line;
  for (const Hit& hit : plan.hits) {
    if (hit.fault().is<faults::Stale>()) stale_.add(hit, subject);
    // A match that is not due is only of interest to someone who is watching.
    const bool due = hit.verdict == Hit::Verdict::Chosen || hit.verdict == Hit::Verdict::EarlierFaultApplied;
    if (!due && journal_.watcher() == nullptr) continue;
    if (!line) line = std::make_shared<const traffic::RequestLine>(number_, subject);
    if (hit.verdict != Hit::Verdict::Chosen) {
      log_passed_over(journal_, hit, line);
    } else if (hit.fault().only_delays()) {
      Firing(journal_, hit, line).begin_delay(plan.delay);
    } else {
      fault_ = &hit.fault();
      firing_.emplace(journal_, hit, line);
      if (fault_->delay) firing_->begin_delay(plan.delay);
    }
  }
  if (plan.delayer) delay_ = plan.delay;
  if (firing_ && fault_->is<faults::GrpcError>() && !client_.request().is_grpc()) {
    firing_->let_through("it is not a gRPC call");
    fault_ = nullptr;
  }
}

Task<> Exchange::answer_for_origin() {
  if (fault_->after_origin) {
    const auto head = co_await origin_.fetch_head(upstream(), /*with_hints=*/false);
    if (!head) co_return co_await pass_on(head.error());
    co_await async::within(kLostBodyPatience, stream::discard(origin_.response_body()));
    co_await async::within(kLostBodyPatience, origin_.finish_upload());
    origin_.abandon();
    firing_->begin_with(fmt::format("The origin answered {}", head->status));
  }
  co_await answer(fault_->action, {.client = client_, .firing = *firing_, .composed = composed_});
}

Task<> Exchange::forward() {
  auto head = co_await origin_.fetch_head(upstream(), /*with_hints=*/true);
  if (!head) co_return co_await pass_on(head.error());
  answering_ = true;
  std::optional<Keeper> keeper;
  if (!stale_.wanting.empty())
    keeper.emplace(stale_, *head, origin_.response_body(), budget_, firing_ ? &*firing_ : nullptr);
  Delivery delivery(client_, *head, keeper ? *keeper : origin_.response_body(), budget_);
  if (head->switches_protocols()) {
    upgraded_ = true;
    delivery.send_head();
    origin_.relay_upgraded_input();
  }
  co_await (fault_ != nullptr ? deliver(fault_->action, delivery, *firing_) : delivery.pass_on());
  if (delivery.complete()) co_await origin_.finish_upload();
}

Task<> Exchange::pass_on(const Unanswered& unanswered) {
  if (firing_) firing_->let_through("the origin failed");
  if (!unanswered.problem.empty()) journal_.note_problem(unanswered.problem);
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
  const bool pending = firing_ && !firing_->settled();
  const bool gave_up = Clock::now() - arrival > kHalfCloseWindow || (answering_ && !origin_.can_half_close());
  if (!upgraded_ && gave_up && (pending || !origin_.can_half_close())) co_return;
  origin_.half_close();
  co_await async::forever();
}

}  // namespace

Task<> run_exchange(Context& context, stream::ClientStream& client, Passage passage, faults::Peer& peer) {
  Exchange exchange(context, client, std::move(passage), peer);
  co_await async::until(exchange.handle(), exchange.watch_client());
}

}  // namespace mishap::proxy
