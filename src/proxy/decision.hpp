#pragma once

#include "proxy/applied_rules.hpp"
#include "proxy/exchange.hpp"
#include "proxy/faults/stale.hpp"
#include "proxy/forwarder.hpp"
#include "proxy/local_upstream.hpp"

namespace mishap::proxy {

/// What is to happen to one request. The order is: Block List, Rewrite, faults, Map Local, Network Conditions, origin.
struct Decision : Pinned {
  Decision(const Context& context, traffic::Record* record)
      : snapshot(context.snapshot), rules(*snapshot, context.shared.journal, record) {}

  /// Keeps the rules and the experiments alive.
  std::shared_ptr<const rules::Snapshot> snapshot;
  AppliedRules rules;
  std::optional<Duration> delay;
  /// The fault whose action applies, with its firing and the response that was composed for it.
  const faults::Fault* fault = nullptr;
  std::optional<Firing> firing;
  std::optional<http::WholeResponse> composed;
  StaleRequest stale;
  /// Answers in the origin's place.
  std::optional<LocalUpstream> local;
};

/// What deciding works on.
struct Arrival {
  Context& context;
  http::Request& request;
  Passage& passage;
  faults::Peer& peer;
  Forwarder& forwarder;
  traffic::Record* record;
};

/// Matches the request, reading its body only if that takes it, and counts it. A rewrite changes the request and its
/// passage.
Task<> decide(Arrival arrival, Decision& decision);

}  // namespace mishap::proxy
