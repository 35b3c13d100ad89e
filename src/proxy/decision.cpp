#include "proxy/decision.hpp"

#include <fmt/format.h>

#include "faults/written_response.hpp"
#include "proxy/faults/faults.hpp"
#include "proxy/stand_in.hpp"

namespace mishap::proxy {
namespace {

using faults::Hit;
using Held = stream::HeldBody::Held;

/// How long a request body of unknown length is held. It may be a stream that waits for the response.
constexpr Duration kBodyPatience = 10s;
constexpr Duration kGrpcBodyPatience = 250ms;
/// The same for one that nothing depends on but its record.
constexpr Duration kRecordPatience = 50ms;

enum class Need : uint8_t { Conditions, Answer, Record };

faults::Alias alias_of(const Passage& passage) { return {.origin = passage.alias.get(), .path = passage.alias_path}; }

class Decider : Pinned {
 public:
  Decider(const Arrival& arrival, Decision& decision)
      : in_(arrival),
        out_(decision),
        journal_(arrival.context.shared.journal),
        subject_(arrival.request, arrival.passage.site->origin(), arrival.peer, alias_of(arrival.passage)) {}

  faults::Subject& subject() { return subject_; }
  /// Once only. For conditions, a body that cannot be read is worth telling the user.
  Task<> read_body(Need need);
  bool body_unread() const { return !subject_.body() && !body_tried_; }
  /// Whether a body that is not going to any origin should be read all the same, for its record.
  bool wants_body_recorded() const {
    return in_.request.body_size.value_or(0) <= traffic::Record::kRequestCap && !in_.request.expects_continue();
  }
  bool may_be_replayed() const {
    return in_.context.shared.replay && in_.context.shared.replay->has_origin(subject_.origin());
  }
  void adopt(const faults::Plan& plan);
  void compose_for(const Hit& hit);
  void choose_upstream(const faults::Plan& plan);

 private:
  void apply_later_rules();
  void replay();
  void let_through(std::string_view why) {
    out_.firing->let_through(why);
    out_.fault = nullptr;
  }

  const Arrival& in_;
  Decision& out_;
  traffic::Journal& journal_;
  faults::Subject subject_;
  bool body_tried_ = false;
};

Task<> Decider::read_body(Need need) {
  body_tried_ = true;
  const Duration patience = need == Need::Record    ? kRecordPatience
                            : in_.request.is_grpc() ? kGrpcBodyPatience
                                                    : kBodyPatience;
  stream::HeldBody& body = in_.forwarder.request_body();
  Held held = Held::TooLarge;
  if (in_.request.body_size.value_or(0) <= faults::kMaxBodyForConditions) {
    in_.forwarder.invite_body();
    body.expect(in_.request.body_size.value_or(0));
    held = co_await body.hold(need == Need::Record ? traffic::Record::kRequestCap : faults::kMaxBodyForConditions,
                              in_.request.body_size ? std::nullopt : std::optional(patience));
  }
  const Result<void> read = held == Held::Whole ? subject_.set_body(body.held())
                                                : fail(stream::explain(held, faults::kMaxBodyForConditions, patience));
  if (!read && need == Need::Conditions) {
    journal_.note_problem(fmt::format("the body of {} matched no body condition: {}",
                                      traffic::RequestLine(in_.passage.number, subject_).describe(), read.error()));
  }
}

void Decider::adopt(const faults::Plan& plan) {
  journal_.note_request(in_.passage.number, subject_, !plan.hits.empty());
  std::shared_ptr<const traffic::RequestLine> line;
  for (const Hit& hit : plan.hits) {
    if (hit.fault().is<faults::Stale>()) out_.stale.add(hit, subject_);
    if (!is_worth_logging(journal_, hit)) continue;
    if (!line)
      line = std::allocate_shared<traffic::RequestLine>(PoolAllocator<traffic::RequestLine>(), in_.passage.number,
                                                        subject_);
    if (hit.verdict != Hit::Verdict::Chosen) {
      log_passed_over(journal_, hit, line);
    } else if (hit.fault().only_delays()) {
      Firing(journal_, hit, line, in_.record).begin_delay(plan.delay);
    } else {
      out_.fault = &hit.fault();
      out_.firing.emplace(journal_, hit, line, in_.record);
      if (out_.fault->delay) out_.firing->begin_delay(plan.delay);
    }
  }
  if (plan.delayer) out_.delay = plan.delay;
  if (out_.firing && out_.fault->is<faults::GrpcError>() && !in_.request.is_grpc())
    let_through("it is not a gRPC call");
}

void Decider::compose_for(const Hit& hit) {
  auto response = compose(out_.fault->action, subject_, hit.draw(faults::LiveExperiment::Draw::Reply));
  if (response) {
    out_.composed = std::move(*response);
  } else {
    let_through(response.error());
  }
}

void Decider::choose_upstream(const faults::Plan& plan) {
  Shared& shared = in_.context.shared;
  const llm::Provider* provider = in_.passage.site->is_off_limits() ? provider_for(plan, subject_) : nullptr;
  if (shared.replay) replay();
  if (out_.rules.exist()) apply_later_rules();
  if (!out_.local && provider != nullptr && in_.passage.site->is_off_limits()) {
    out_.local.emplace(in_.passage.site->origin(), stand_in_for(*provider, shared, out_.fault));
  }
}

void Decider::replay() {
  Shared& shared = in_.context.shared;
  const http::Origin& origin = in_.passage.site->origin();
  if (traffic::Recording::Replies* replies = shared.replay->find(subject_)) {
    // An entry is used up only if the request gets as far as the origin.
    out_.local.emplace(origin, [replies, &shared](const http::Request&, std::string_view) {
      shared.journal.count_replayed();
      return replies->next();
    });
  } else if (in_.passage.site->is_off_limits() || (shared.routes.is_offline() && may_be_replayed())) {
    out_.local.emplace(origin,
                       [&shared, miss = shared.replay->explain_miss(subject_)](const http::Request&, std::string_view) {
                         shared.journal.count_miss();
                         shared.journal.note_problem(miss);
                         return http::WholeResponse::explanation(502, miss);
                       });
  }
}

/// After this `subject_` is stale.
void Decider::apply_later_rules() {
  stream::HeldBody& body = in_.forwarder.request_body();
  http::Origin origin = in_.passage.site->origin();
  const Result<void> rewritten = out_.rules.rewrite_request(in_.request, origin, body);
  if (origin != in_.passage.site->origin()) {
    in_.passage.site = in_.context.pool.site(origin, origin.host);
    in_.passage.alias = nullptr;
  }
  faults::Subject as_rewritten(in_.request, origin, in_.peer, alias_of(in_.passage));
  if (body_tried_ && body.is_whole()) std::ignore = as_rewritten.set_body(body.held());
  if (rewritten) out_.rules.match_as_rewritten(as_rewritten);
  const rules::MapLocal* mapped = out_.rules.map_local();
  if (rewritten && mapped == nullptr) return;
  out_.local.emplace(in_.passage.site->origin(),
                     [mapped, rewritten, &journal = journal_](const http::Request& request, std::string_view) {
                       auto response = rewritten ? mapped->response() : fail(rewritten.error());
                       if (!response) {
                         journal.note_problem(response.error());
                         return http::WholeResponse::explanation(502, response.error());
                       }
                       if (request.headers.has("origin")) faults::allow_cross_origin(request, response->head);
                       return std::move(*response);
                     });
}

}  // namespace

Task<> decide(Arrival arrival, Decision& decision) {
  Decider decider(arrival, decision);
  faults::Subject& subject = decider.subject();
  if (decision.rules.exist()) {
    if (decider.body_unread() && decision.rules.need_body(subject)) co_await decider.read_body(Need::Conditions);
    decision.rules.match_as_sent(subject);
  }
  faults::Plan plan;
  const bool blocked = decision.rules.block() != nullptr;
  if (const auto candidates = decision.snapshot->lineup.candidates(subject); !blocked && !candidates.empty()) {
    if (decider.body_unread() && std::ranges::any_of(candidates, &faults::LiveExperiment::needs_body)) {
      co_await decider.read_body(
          std::ranges::any_of(candidates, [](const auto* live) { return live->definition().match.needs_body(); })
              ? Need::Conditions
              : Need::Answer);
    }
    plan = faults::decide(candidates, subject, Clock::now());
  }
  decider.adopt(plan);
  // Only now, so that a request that is not broken costs nothing for its size. One that cannot be read is still broken.
  const bool composed = decision.fault != nullptr && is_composed(decision.fault->action, subject);
  const bool stays_here = blocked || (decision.fault != nullptr && decision.fault->replaces_answer());
  const bool needed = composed || decider.may_be_replayed();
  if (decider.body_unread() && (needed || (stays_here && decider.wants_body_recorded())))
    co_await decider.read_body(needed ? Need::Answer : Need::Record);
  if (composed) decider.compose_for(*plan.actor);
  if (!blocked) decider.choose_upstream(plan);
}

}  // namespace mishap::proxy
