#pragma once

#include "faults/plan.hpp"
#include "llm/provider.hpp"
#include "proxy/local_upstream.hpp"
#include "proxy/shared.hpp"

namespace mishap::proxy {

/// The provider at the request's host, or else that of a failure that matched it. Null if there is neither.
const llm::Provider* provider_for(const faults::Plan& plan, const faults::Subject& subject);

/// With --offline, answers in the provider's place. It makes a stream long enough for `fault`, if there is one, to
/// fire.
LocalUpstream::Answer stand_in_for(const llm::Provider& provider, Shared& shared, const faults::Fault* fault);

}  // namespace mishap::proxy
