#pragma once

#include <vector>

#include "llm/provider.hpp"

namespace mishap::llm {

/// What a healthy vendor might answer: the same for the same call and seed. A stream has more than `least_events`
/// events. Fails for an endpoint that the stand-in does not have.
Result<http::WholeResponse> stand_in_answer(const Provider& provider, const Call& call, uint64_t seed,
                                            uint64_t least_events);

/// A call of one of the declared tools, with arguments that fit it. There must be one.
ToolCall call_a_tool(const Call& call);

/// One vector for each input, all zeros.
std::vector<std::vector<float>> blank_embeddings(const Provider& provider, const Call& call);

}  // namespace mishap::llm
