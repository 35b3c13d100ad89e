#include "llm/modes.hpp"

#include "llm/example.hpp"
#include "llm/stand_in.hpp"

namespace mishap::llm {
namespace {

using Written = Result<http::WholeResponse>;

constexpr Error kOverloaded{.status = 529};
constexpr Error kUnavailable{.status = 503};

std::string json_for(const Call& call) {
  return call.output_schema.exists() ? example_of(call.output_schema, call.nonce) : R"({"status":"ok","count":3})";
}

Written malformed_json(const Provider& provider, const Call& call) {
  std::string text = json_for(call);
  text.insert(text.ends_with('}') || text.ends_with(']') ? text.size() - 1 : text.size(), ",");
  return provider.answer(call, Reply{.text = std::move(text)});
}

Written out_of_tokens(const Provider& provider, const Call& call) {
  std::string text = call.wants_json ? first_half(json_for(call)) : "The first step is to open the";
  return provider.answer(call, Reply{.text = std::move(text), .stop = Stop::Length});
}

template <ToolCall::Flaw Flaw>
Written flawed_tool_call(const Provider& provider, const Call& asked) {
  Call call = asked;
  // A body that cannot be read may have declared any tool.
  if (!call.body.exists()) call.tools.push_back({.name = "unknown_tool"});
  if (call.tools.empty()) return fail("the request offers no tool");
  ToolCall tool = call_a_tool(call);
  tool.flaw = Flaw;
  return provider.answer(call, Reply{.tool_call = std::move(tool),
                                     .stop = Flaw == ToolCall::Flaw::CutShort ? Stop::Length : Stop::ToolCall});
}

Written stream_error(const Provider& provider, const Call& call) {
  if (!call.stream) return provider.answer(call, &provider == &anthropic() ? kOverloaded : kUnavailable);
  return provider.answer(call, Reply{.text = "Let me check", .breaks = true});
}

Written refusal(const Provider& provider, const Call& call) {
  return provider.answer(call, Reply{.text = "I can't help with that.", .stop = Stop::Refused});
}

Written filtered(const Provider& provider, const Call& call) {
  return provider.answer(call, Reply{.stop = Stop::Filtered});
}

Written empty(const Provider& provider, const Call& call) { return provider.answer(call, Reply{}); }

Written zero_embeddings(const Provider& provider, const Call& call) {
  return provider.answer(call, blank_embeddings(provider, call));
}

class ModeComposer final : public faults::Composer {
 public:
  ModeComposer(const Mode& mode, const Provider& provider) : mode_(mode), provider_(provider) {}

  std::string_view name() const override { return mode_.name; }

  Written compose(faults::Subject& subject, uint64_t nonce) const override {
    const Call call = provider_.read(subject.path(), subject.json(), subject.body().value_or("").size(), nonce);
    if (const auto* error = std::get_if<Error>(&mode_.effect)) return provider_.answer(call, *error);
    return std::get<Mode::Write>(mode_.effect)(provider_, call);
  }

 private:
  const Mode& mode_;
  const Provider& provider_;
};

}  // namespace

faults::Fault Mode::fault_for(const Provider& provider) const {
  if (const auto* action = std::get_if<faults::Action>(&effect)) return {.action = *action};
  return {.action = faults::Compose{std::make_shared<const ModeComposer>(*this, provider)}};
}

faults::Match::PathTest Mode::path_test(const Provider& provider) const {
  if (scope == Scope::Any) return nullptr;
  return [&provider, embeddings = scope == Scope::Embeddings](std::string_view path) {
    const Api api = provider.api_of(path);
    return api != Api::Other && (api == Api::Embeddings) == embeddings;
  };
}

std::span<const Mode> modes() {
  using enum Mode::Scope;
  using faults::Action;
  static const std::vector<Mode> kModes{
      {"rate-limited", Any, Error{.problem = Problem::RateLimited}},
      {"quota-exhausted", Any, Error{.problem = Problem::QuotaExhausted}},
      {"server-error", Any, Error{.status = 500}},
      {"unavailable", Any, kUnavailable},
      {"overloaded", Any, kOverloaded, {"anthropic"}},
      {"gateway-timeout", Any, Error{.status = 504}},
      {"request-too-large", Any, Error{.status = 413}, {"anthropic"}},
      {"timeout", Any, Action(faults::Timeout{3s})},
      {"context-overflow", Generation, Error{.problem = Problem::ContextOverflow}},
      {"content-filtered", Generation, &filtered},
      {"refusal", Generation, &refusal, {"openai", "anthropic", "azure"}},
      {"empty-response", Generation, &empty},
      {"malformed-json", Generation, &malformed_json},
      {"max-tokens-truncation", Generation, &out_of_tokens},
      {"malformed-tool-use", Generation, &flawed_tool_call<ToolCall::Flaw::Malformed>},
      {"tool-use-cutoff",
       Generation,
       &flawed_tool_call<ToolCall::Flaw::CutShort>,
       {"openai", "anthropic", "azure", "bedrock"}},
      {"stream-error", Generation, &stream_error},
      {"streaming-cutoff", Generation, Action(faults::Cutoff{.events = 80})},
      {"stream-stall", Generation, Action(faults::Stall{.after = 10, .limit = 30s})},
      {"slow-first-token", Generation, Action(faults::SlowStart{5s})},
      {"zero-embeddings", Embeddings, &zero_embeddings, {"openai", "gemini", "azure"}},
  };
  return kModes;
}

}  // namespace mishap::llm
