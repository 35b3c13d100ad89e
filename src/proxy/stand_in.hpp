#pragma once

#include "faults/fault.hpp"
#include "llm/provider.hpp"
#include "proxy/settings.hpp"
#include "proxy/upstream.hpp"

namespace mishap::proxy {

/// With --offline, answers one request in a provider's place. Faults act on its response as on any other.
class StandIn final : public Upstream {
 public:
  /// It makes a stream long enough for `fault`, if there is one, to fire.
  StandIn(const llm::Provider& provider, const http::Origin& origin, Shared& shared, const faults::Fault* fault)
      : provider_(provider), origin_(origin), shared_(shared), fault_(fault) {}

  const http::Origin& origin() const override { return origin_; }
  Task<Opened> send(const http::Request& request, ClientTraits client) override;

  http::WholeResponse answer(const http::Request& request, std::string_view body) const;

 private:
  const llm::Provider& provider_;
  const http::Origin& origin_;
  Shared& shared_;
  const faults::Fault* fault_;
};

}  // namespace mishap::proxy
