#include "llm/stand_in.hpp"

#include <cmath>

#include "base/hash.hpp"
#include "llm/example.hpp"

namespace mishap::llm {
namespace {

constexpr size_t kMostInputs = 2048;
constexpr double kMostDimensions = 4096;
constexpr uint64_t kMostEvents = 100'000;

Reply healthy_reply(const Call& call, uint64_t least_events) {
  const size_t filler = call.stream && least_events > 0 ? std::min(least_events, kMostEvents) + 5 : 0;
  // A tool's result gets an answer in words, or an agent's loop would never end.
  if (!call.tools.empty() && (call.must_call_tool || !call.follows_tool)) {
    return {.text = filler_text(filler, call.nonce), .tool_call = call_a_tool(call), .stop = Stop::ToolCall};
  }
  if (call.wants_json) {
    // Spaces make JSON last longer, and leave it valid.
    return {.text = example_of(call.output_schema, call.nonce).insert(0, filler, ' ')};
  }
  const double words =
      std::clamp(call.max_tokens.value_or(HUGE_VAL) / 2, 1.0, static_cast<double>(24 + (call.nonce % 24)));
  return {.text = filler_text(std::max(static_cast<size_t>(words), filler), call.nonce)};
}

/// Of length 1, and the same for the same text wherever it appears.
void embed(JsonView input, uint64_t seed, std::vector<float>& vector) {
  const uint64_t identity = mix(seed, input.dump());
  double squares = 0;
  for (size_t i = 0; i < vector.size(); ++i) {
    vector[i] = static_cast<float>(to_unit_interval(mix(identity, i)) - 0.5);
    squares += vector[i] * vector[i];
  }
  for (float& value : vector) value /= static_cast<float>(std::sqrt(squares));
}

}  // namespace

ToolCall call_a_tool(const Call& call) {
  const Tool& tool = call.tools[call.nonce % call.tools.size()];
  std::string arguments = example_of(tool.parameters, call.nonce);
  return {.name = tool.name, .arguments = arguments.starts_with('{') ? std::move(arguments) : "{}"};
}

std::vector<std::vector<float>> blank_embeddings(const Provider& provider, const Call& call) {
  const double size =
      std::clamp(call.dimensions.value_or(static_cast<double>(provider.embedding_size(call))), 1.0, kMostDimensions);
  return {std::min(call.inputs.size(), kMostInputs), std::vector<float>(static_cast<size_t>(size))};
}

Result<http::WholeResponse> stand_in_answer(const Provider& provider, const Call& call, uint64_t seed,
                                            uint64_t least_events) {
  if (call.api == Api::Other) return fail("the stand-in has no such endpoint");
  if (!call.body.is_object() || call.inputs.size() > kMostInputs) return provider.answer(call, Error{.status = 400});
  if (call.api != Api::Embeddings) return provider.answer(call, healthy_reply(call, least_events));
  auto vectors = blank_embeddings(provider, call);
  for (size_t i = 0; i < vectors.size(); ++i) embed(call.inputs[i], seed, vectors[i]);
  return provider.answer(call, vectors);
}

}  // namespace mishap::llm
