#include "proxy/handshake.hpp"

#include "proxy/sniff.hpp"
#include "traffic/firing.hpp"

namespace mishap::proxy {
namespace {

using faults::BadTls;

struct Presented {
  net::Flaw flaw;
  std::string_view what;
};

/// In the order of BadTls::Kind.
constexpr auto kPresented =
    std::to_array<Presented>({{net::Flaw::Expired, "an expired certificate"},
                              {net::Flaw::WrongHost, "a certificate for another host"},
                              {net::Flaw::Untrusted, "a certificate from an unknown authority"}});

/// Counts the handshake, and sets up the firing of the fault that takes it.
faults::Plan decide(Context& context, const faults::Endpoint& endpoint, faults::Peer& peer,
                    std::optional<traffic::Firing>& firing) {
  traffic::Journal& journal = context.shared.journal;
  faults::Plan plan =
      faults::decide(context.snapshot->lineup.candidates(faults::Layer::Handshake, endpoint, &peer), Clock::now());
  if (plan.hits.empty()) return plan;
  const auto line = std::make_shared<traffic::RequestLine>(journal.number_connection(), faults::Layer::Handshake,
                                                           endpoint.destination());
  for (const faults::Hit& hit : plan.hits) {
    if (hit.verdict == faults::Hit::Verdict::Chosen) {
      firing.emplace(journal, hit, line, nullptr);
    } else {
      log_passed_over(journal, hit, line);
    }
  }
  return plan;
}

}  // namespace

Task<bool> accept_tls(Context& context, net::Connection& client, const std::string& host,
                      const faults::Endpoint& endpoint, faults::Peer& peer) {
  std::optional<traffic::Firing> firing;
  const faults::Plan plan = decide(context, endpoint, peer, firing);
  Presented presented{.flaw = net::Flaw::None};
  if (firing) {
    const BadTls::Kind kind = std::get<BadTls>(plan.actor->fault().action).kind;
    if (plan.delayer) {
      firing->begin_delay(plan.delay);
      co_await async::sleep(plan.delay);
    }
    if (kind == BadTls::Kind::Stall) {
      firing->fire("Never answered the handshake");
      co_await client.ended();
      co_return false;
    }
    presented = kPresented.at(static_cast<size_t>(kind));
    firing->begin_effect(fmt::format("Presented {}", presented.what));
  }
  const auto secured = co_await client.secure(context.tls.session(host, presented.flaw));
  if (firing) {
    // Some clients, curl among them, check the name only after the handshake. They leave without a word.
    if (secured) co_await first_sign_of_life(client);
    firing->fire(client.input().empty() ? "The client refused it" : "The client accepted it");
  } else if (!secured) {
    context.shared.journal.note_problem(
        fmt::format("a client gave up on TLS for {0} ({1}); if it pins certificates or names its own CA file, have it "
                    "trust $MISHAP_CA_BUNDLE, or use --no-decrypt {0}",
                    client.tls()->server_name(), secured.error()));
  }
  if (!secured) co_await client.close();
  co_return secured.has_value();
}

}  // namespace mishap::proxy
