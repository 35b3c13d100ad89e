#include "faults/scenario.hpp"

namespace mishap::faults {

Result<void> Experiment::check() const {
  if (trigger.per_call && match.layer != Layer::Request) return fail("'per: call' is for requests");
  if (expect && match.layer != Layer::Request)
    return fail("'expect' is about the attempts at a request, so it needs an HTTP fault");
  if (match.layer == Layer::Handshake && (!match.methods.empty() || !match.conditions.empty() ||
                                          !std::ranges::all_of(match.urls, &UrlPattern::takes_any_target))) {
    return fail("a TLS fault comes before any request, so it can match only a host, a port and an app");
  }
  if (faults.front().is<Short>() && (match.calls & ~kTransfers) != 0)
    return fail("'short' is for recvmsg, sendmsg, read and write");
  if (!faults.front().is<ShutPort>()) return {};
  using enum Trigger::Kind;
  if (!contains(std::array{Always, After, During}, trigger.kind) || trigger.probability < 1 || !match.apps.empty()) {
    return fail(
        "the kernel turns these connections away unseen, so 'refuse' and 'connect_timeout' take only the triggers "
        "always, after and during, with no probability or app; to pick connections, use 'reset'");
  }
  return {};
}

}  // namespace mishap::faults
