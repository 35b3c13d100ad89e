#include "proxy/applied_rules.hpp"

#include "http/coding.hpp"
#include "http/events.hpp"

namespace mishap::proxy {

using rules::Rewrite;
using stream::kLongestHold;
using stream::kMostHeld;

bool AppliedRules::need_body(faults::Subject& subject) const {
  // These are matched against the request as rewritten, whose head is not known yet.
  const bool later_rules_do = std::ranges::any_of(all_, [](const auto& rule) {
    return rule->match.needs_body() && (std::holds_alternative<rules::MapLocal>(rule->action) ||
                                        std::holds_alternative<rules::NetworkConditions>(rule->action));
  });
  return std::ranges::any_of(all_, [&](const auto& rule) {
    const auto* rewrite = std::get_if<Rewrite>(&rule->action);
    const bool for_rewrite = rewrite != nullptr && (later_rules_do || !rewrite->request.replace_body.empty());
    return (rule->match.needs_body() || for_rewrite) && rule->match.matches_head(subject);
  });
}

bool AppliedRules::applies(const rules::Rule& rule, faults::Subject& subject) {
  if (!rule.match.matches_head(subject) || !rule.match.matches_body(subject)) return false;
  if (record_ != nullptr) record_->rules.push_back(rule.name);
  return true;
}

template <class Action>
const Action* AppliedRules::first_match(faults::Subject& subject) {
  for (const auto& rule : all_) {
    if (const auto* action = std::get_if<Action>(&rule->action); action != nullptr && applies(*rule, subject))
      return action;
  }
  return nullptr;
}

void AppliedRules::match_as_sent(faults::Subject& subject) {
  block_ = first_match<rules::Block>(subject);
  if (block_ != nullptr) return;
  for (const auto& rule : all_) {
    if (const auto* rewrite = std::get_if<Rewrite>(&rule->action); rewrite != nullptr && applies(*rule, subject))
      rewrites_.push_back(rewrite);
  }
}

void AppliedRules::match_as_rewritten(faults::Subject& subject) {
  map_local_ = first_match<rules::MapLocal>(subject);
  if (map_local_ == nullptr) network_ = first_match<rules::NetworkConditions>(subject);
}

bool AppliedRules::edit_bodies(Side side) const {
  return std::ranges::any_of(rewrites_, [&](const Rewrite* rewrite) { return !(rewrite->*side).replace_body.empty(); });
}

void AppliedRules::replace_in_body(Side side, http::Head& head, stream::HeldBody& body) const {
  auto coding =
      body.is_whole() ? http::ContentCoding::of(head.headers) : fail("it is a stream, or too large or slow to hold");
  const Result<std::string> before = coding ? coding->decode(body.held(), kMostHeld) : fail(coding.error());
  if (!before) {
    journal_.note_problem("a rewrite left a body as it was: " + before.error());
    return;
  }
  std::string after = *before;
  for (const Rewrite* rewrite : rewrites_) {
    for (const rules::Replacement& replacement : (rewrite->*side).replace_body) replacement.apply(after);
  }
  if (after == *before) return;
  body.replace(coding->encode(after, /*last=*/true));
  head.set_body_size(body.held().size());
}

Result<void> AppliedRules::rewrite_request(http::Request& head, http::Origin& origin, stream::HeldBody& body) const {
  if (head.has_body() && edit_bodies(&Rewrite::request)) replace_in_body(&Rewrite::request, head, body);
  for (const Rewrite* rewrite : rewrites_) {
    if (const auto applied = rewrite->apply(head, origin); !applied)
      return fail("a rewrite went wrong: " + applied.error());
  }
  return {};
}

Task<> AppliedRules::rewrite_response(http::Response& head, stream::HeldBody& body) const {
  if (head.has_body() && edit_bodies(&Rewrite::response)) {
    if (!head.switches_protocols() && !http::EventScanner::for_response(head))
      co_await body.hold(kMostHeld, kLongestHold);
    replace_in_body(&Rewrite::response, head, body);
  }
  for (const Rewrite* rewrite : rewrites_) rewrite->apply(head);
}

}  // namespace mishap::proxy
