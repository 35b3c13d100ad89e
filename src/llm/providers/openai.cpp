#include "llm/providers/openai.hpp"

#include "base/base64.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm {
namespace {

std::string_view finish_reason(Stop stop) {
  constexpr auto kReasons = std::to_array<std::string_view>({"stop", "tool_calls", "length", "content_filter", "stop"});
  return kReasons.at(static_cast<size_t>(stop));
}

/// The start of a completion or of one of its chunks, up to the choices.
std::string opening(const Call& call, std::string_view object) {
  return fmt::format(
      FMT_COMPILE(
          R"({{"id":"{}","object":"{}","created":{},"model":{},"service_tier":"default","system_fingerprint":null,"choices":[)"),
      call.id("chatcmpl-", 29), object, std::time(nullptr), json_quote(call.model));
}

std::string usage(const Call& call, const Reply& reply) {
  return fmt::format(FMT_COMPILE(R"("usage":{{"prompt_tokens":{},"completion_tokens":{},"total_tokens":{}}})"),
                     call.input_tokens, reply.output_tokens(), call.input_tokens + reply.output_tokens());
}

std::string tool_call(const Call& call, std::string_view name, std::string_view arguments) {
  return fmt::format(FMT_COMPILE(R"("id":"{}","type":"function","function":{{"name":{},"arguments":{}}})"),
                     call.id("call_", 24, 1), json_quote(name), json_quote(arguments));
}

/// `param` and `code` are JSON.
std::string error_body(std::string_view message, std::string_view type, std::string_view param = "null",
                       std::string_view code = "null") {
  return fmt::format(FMT_COMPILE(R"({{"error":{{"message":{},"type":"{}","param":{},"code":{}}}}})"),
                     json_quote(message), type, param, code);
}

void read_chat(Call& call) {
  const JsonView body = call.body;
  call.max_tokens = body["max_completion_tokens"].otherwise(body["max_tokens"]).number();
  for (const JsonView tool : body["tools"].items())
    call.tools.push_back({.name = tool["function"]["name"].text(), .parameters = tool["function"]["parameters"]});
  call.force_tool(body["tool_choice"]["function"]["name"].text());
  call.follows_tool = body["messages"].last()["role"].text() == "tool";
  call.wants_json = body["response_format"]["type"].text().starts_with("json");
  call.output_schema = body["response_format"]["json_schema"]["schema"];
}

/// Chat Completions nests what Responses has flat.
void keep_allowed_tools(Call& call) {
  const JsonView choice = call.body["tool_choice"];
  if (choice["type"].text() != "allowed_tools") return;
  const JsonView allowed = choice["allowed_tools"].otherwise(choice);
  const auto listed = allowed["tools"].items();
  std::erase_if(call.tools, [&](const Tool& tool) {
    return std::ranges::none_of(
        listed, [&](JsonView entry) { return entry["function"].otherwise(entry)["name"].text() == tool.name; });
  });
  call.must_call_tool = allowed["mode"].text() == "required";
}

}  // namespace

Api OpenAi::api_of(std::string_view path) const {
  if (path.ends_with("/chat/completions")) return Api::Chat;
  if (path.ends_with("/responses")) return Api::Responses;
  return path.ends_with("/embeddings") ? Api::Embeddings : Api::Other;
}

void OpenAi::read_details(Call& call) const {
  if (call.model.empty()) call.model = call.api == Api::Embeddings ? "text-embedding-3-small" : "gpt-4o";
  if (call.api == Api::Embeddings) {
    const JsonView input = call.body["input"];
    const bool several = input.is_array() && !input.last().number();  // A list of numbers is one input, in tokens.
    call.inputs = several ? input.items() : PooledVector<JsonView>{input};
    call.dimensions = call.body["dimensions"].number();
    return;
  }
  (call.api == Api::Responses ? responses::read_details : read_chat)(call);
  keep_allowed_tools(call);
  const std::string_view choice = call.body["tool_choice"].text();
  if (choice == "none") call.tools.clear();
  if (choice == "required") call.must_call_tool = true;
}

std::string OpenAi::write_whole(const Call& call, const Reply& reply) const {
  if (call.api == Api::Responses) return responses::write_whole(call, reply);
  const bool refused = reply.stop == Stop::Refused;
  const std::string text = json_quote(reply.text);
  const auto& tool = reply.tool_call;
  return fmt::format(
      FMT_COMPILE(
          R"({}{{"index":0,"message":{{"role":"assistant","content":{},{}"refusal":{},"annotations":[]}},"logprobs":null,"finish_reason":"{}"}}],{}}})"),
      opening(call, "chat.completion"), refused || (tool && reply.text.empty()) ? "null" : text,
      tool ? R"("tool_calls":[{)" + tool_call(call, tool->name, tool->as_text()) + "}]," : "", refused ? text : "null",
      finish_reason(reply.stop), usage(call, reply));
}

std::string OpenAi::write_stream(const Call& call, const Reply& reply) const {
  if (call.api == Api::Responses) return responses::write_stream(call, reply);
  const std::string start = opening(call, "chat.completion.chunk");
  Events events;
  const auto delta = [&](std::string_view before, std::string_view value, std::string_view after = "") {
    events.add(
        "", {start, R"({"index":0,"delta":{)", before, value, after, R"(},"logprobs":null,"finish_reason":null}]})"});
  };
  const bool refused = reply.stop == Stop::Refused;
  delta(R"("role":"assistant",)", refused ? R"("content":null,"refusal":"")" : R"("content":"","refusal":null)");
  for (const std::string_view text : deltas_of(reply.text))
    delta(refused ? R"("refusal":)" : R"("content":)", json_quote(text));
  if (reply.breaks) return events.take() + error_event(call, events.count());
  if (const auto& tool = reply.tool_call) {
    delta(R"("tool_calls":[{"index":0,)", tool_call(call, tool->name, ""), "}]");
    const std::string arguments = tool->as_text();
    for (const std::string_view text : deltas_of(arguments))
      delta(R"("tool_calls":[{"index":0,"function":{"arguments":)", json_quote(text), "}}]");
  }
  events.add(
      "", {start, R"({"index":0,"delta":{},"logprobs":null,"finish_reason":")", finish_reason(reply.stop), R"("}]})"});
  if (call.body["stream_options"]["include_usage"].is_true()) events.add("", {start, "],", usage(call, reply), "}"});
  events.add("", {"[DONE]"});
  return events.take();
}

std::string OpenAi::error_event(const Call& call, uint64_t events_sent) const {
  if (call.api == Api::Responses) return responses::error_event(events_sent);
  return "data: " + error_body(kOpenAiServerError, "server_error") + "\n\n";
}

std::string OpenAi::write_embeddings(const Call& call, std::span<const std::vector<float>> vectors) const {
  static_assert(std::endian::native == std::endian::little, "base64 embeddings are little-endian floats");
  const bool base64 = call.body["encoding_format"].text() == "base64";
  std::string data;
  for (size_t i = 0; i < vectors.size(); ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(vectors[i].data()), vectors[i].size() * sizeof(float));
    data += fmt::format(R"({}{{"object":"embedding","index":{},"embedding":{}}})", i == 0 ? "" : ",", i,
                        base64 ? '"' + base64_encode(bytes) + '"' : json_array(vectors[i]));
  }
  return fmt::format(
      R"({{"object":"list","data":[{0}],"model":{1},"usage":{{"prompt_tokens":{2},"total_tokens":{2}}}}})", data,
      json_quote(call.model), call.input_tokens);
}

http::WholeResponse OpenAi::write_error(const Call& call, Error error) const {
  switch (error.problem) {
    case Problem::RateLimited:
      return json_response(
          429, error_body(fmt::format(FMT_COMPILE("Rate limit reached for {} on requests per min (RPM): Limit 500, "
                                                  "Used 500, Requested 1. Please try again in {}s."),
                                      call.model, kRetryAfterSeconds),
                          "requests", "null", R"("rate_limit_exceeded")"));
    case Problem::QuotaExhausted:
      return json_response(429,
                           error_body("You exceeded your current quota, please check your plan and billing details.",
                                      "insufficient_quota", "null", R"("insufficient_quota")"));
    case Problem::ContextOverflow: {
      const bool chat = call.api != Api::Responses;
      return json_response(
          400,
          error_body(
              chat ? fmt::format("This model's maximum context length is 128000 tokens. However, your messages "
                                 "resulted in {} tokens. Please reduce the length of the messages.",
                                 128000 + call.input_tokens)
                   : "Your input exceeds the context window of this model. Please adjust your input and try again.",
              "invalid_request_error", chat ? R"("messages")" : R"("input")", R"("context_length_exceeded")"));
    }
    default:
      if (error.status >= 500) return json_response(error.status, error_body(kOpenAiServerError, "server_error"));
      return json_response(error.status, error_body(http::reason_phrase(error.status), "invalid_request_error", "null",
                                                    error.status == 401 ? R"("invalid_api_key")" : "null"));
  }
}

void OpenAi::stamp(const Call& call, bool limited, http::Headers& headers) const {
  headers.add("x-request-id", fmt::format(FMT_COMPILE("req_{:016x}{:016x}"), call.nonce, ~call.nonce * 31));
  headers.add("x-ratelimit-limit-requests", "500");
  headers.add("x-ratelimit-limit-tokens", "30000");
  headers.add("x-ratelimit-remaining-requests", limited ? "0" : "499");
  headers.add("x-ratelimit-remaining-tokens", "29000");
  headers.add("x-ratelimit-reset-requests", std::to_string(kRetryAfterSeconds) + "s");
  headers.add("x-ratelimit-reset-tokens", "2s");
  if (limited) headers.add("retry-after", std::to_string(kRetryAfterSeconds));
}

const Provider& openai() {
  static const OpenAi kProvider("openai", {"api.openai.com", "*.api.openai.com"});
  return kProvider;
}

}  // namespace mishap::llm
