#include "base/timestamp.hpp"
#include "llm/provider.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm {
namespace {

std::string_view stop_reason(Stop stop) {
  constexpr auto kReasons =
      std::to_array<std::string_view>({"end_turn", "tool_use", "max_tokens", "refusal", "refusal"});
  return kReasons.at(static_cast<size_t>(stop));
}

std::string_view error_type(int status) {
  return name_for_status(status,
                         {{401, "authentication_error"},
                          {402, "billing_error"},
                          {403, "permission_error"},
                          {404, "not_found_error"},
                          {409, "conflict_error"},
                          {413, "request_too_large"},
                          {429, "rate_limit_error"},
                          {503, "overloaded_error"},
                          {504, "timeout_error"},
                          {529, "overloaded_error"}},
                         "invalid_request_error", "api_error");
}

std::string request_id(const Call& call) { return call.id("req_011C", 20, 1); }

std::string error_body(const Call& call, int status, std::string_view message) {
  return fmt::format(FMT_COMPILE(R"({{"type":"error","error":{{"type":"{}","message":{}}},"request_id":"{}"}})"),
                     error_type(status), json_quote(message), request_id(call));
}

/// `stop` is JSON.
std::string message(const Call& call, std::string_view content, std::string_view stop, uint64_t output_tokens) {
  return fmt::format(
      FMT_COMPILE(
          R"({{"id":"{}","type":"message","role":"assistant","model":{},"content":[{}],"stop_reason":{},"stop_sequence":null,)"
          R"("usage":{{"input_tokens":{},"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":{}}}}})"),
      call.id("msg_01", 22), json_quote(call.model), content, stop, call.input_tokens, output_tokens);
}

std::string text_block(std::string_view text) { return R"({"type":"text","text":)" + json_quote(text) + "}"; }

std::string tool_block(const Call& call, std::string_view name, std::string_view input) {
  return fmt::format(FMT_COMPILE(R"({{"type":"tool_use","id":"{}","name":{},"input":{}}})"), call.id("toolu_01", 22, 2),
                     json_quote(name), input);
}

class Anthropic final : public Provider {
 public:
  Anthropic() : Provider("anthropic", {"api.anthropic.com"}) {}

  Api api_of(std::string_view path) const override { return path.ends_with("/v1/messages") ? Api::Chat : Api::Other; }

  std::string error_event(const Call& call, uint64_t) const override {
    return "event: error\ndata: " + error_body(call, 529, "Overloaded") + "\n\n";
  }

 private:
  void read_details(Call& call) const override {
    const JsonView body = call.body;
    if (call.model.empty()) call.model = "claude-sonnet-4-5";
    call.max_tokens = body["max_tokens"].number();
    const std::string_view choice = body["tool_choice"]["type"].text();
    for (const JsonView tool : body["tools"].items()) {
      if (choice != "none" && tool["input_schema"].exists())
        call.tools.push_back({.name = tool["name"].text(), .parameters = tool["input_schema"]});
    }
    call.must_call_tool = choice == "any";
    call.force_tool(body["tool_choice"]["name"].text());
    call.follows_tool = std::ranges::any_of(body["messages"].last()["content"].items(),
                                            [](JsonView block) { return block["type"].text() == "tool_result"; });
    call.output_schema = body["output_config"]["format"].otherwise(body["output_format"])["schema"];
  }

  std::string write_whole(const Call& call, const Reply& reply) const override {
    std::string content = reply.text.empty() ? "" : text_block(reply.text);
    if (const auto& tool = reply.tool_call)
      content += (content.empty() ? "" : ",") + tool_block(call, tool->name, tool->as_object());
    return message(call, content, json_quote(stop_reason(reply.stop)), reply.output_tokens());
  }

  std::string write_stream(const Call& call, const Reply& reply) const override {
    Events events;
    std::string index = "0";
    const auto block = [&](std::string_view start, std::string_view delta_start, std::string_view content) {
      events.add("content_block_start",
                 {R"({"type":"content_block_start","index":)", index, R"(,"content_block":)", start, "}"});
      events.add("ping", {R"({"type":"ping"})"});
      for (const std::string_view text : deltas_of(content)) {
        events.add("content_block_delta", {R"({"type":"content_block_delta","index":)", index, R"(,"delta":)",
                                           delta_start, json_quote(text), "}}"});
      }
      if (!reply.breaks)
        events.add("content_block_stop", {R"({"type":"content_block_stop","index":)", std::exchange(index, "1"), "}"});
    };
    events.add("message_start", {R"({"type":"message_start","message":)", message(call, "", "null", 1), "}"});
    if (!reply.text.empty()) block(text_block(""), R"({"type":"text_delta","text":)", reply.text);
    if (reply.breaks) return events.take() + error_event(call, events.count());
    if (const auto& tool = reply.tool_call)
      block(tool_block(call, tool->name, "{}"), R"({"type":"input_json_delta","partial_json":)",
            tool->as_streamed_object());
    events.add("message_delta",
               {R"({"type":"message_delta","delta":{"stop_reason":")", stop_reason(reply.stop),
                R"(","stop_sequence":null},"usage":{"output_tokens":)", std::to_string(reply.output_tokens()), "}}"});
    events.add("message_stop", {R"({"type":"message_stop"})"});
    return events.take();
  }

  http::WholeResponse write_error(const Call& call, Error error) const override {
    const auto respond = [&](int status, std::string_view text) {
      auto response = json_response(status, error_body(call, status, text));
      response.head.headers.add("x-should-retry",
                                status == 408 || status == 409 || status == 429 || status >= 500 ? "true" : "false");
      return response;
    };
    switch (error.problem) {
      case Problem::RateLimited:
        return respond(
            429, fmt::format(
                     FMT_COMPILE(
                         "This request would exceed your organization's rate limit of 50 requests per minute for {}."),
                     call.model));
      case Problem::QuotaExhausted:
        return respond(400,
                       "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to "
                       "upgrade or purchase credits.");
      case Problem::ContextOverflow:
        return respond(400, fmt::format("prompt is too long: {} tokens > 200000 maximum", 200000 + call.input_tokens));
      default:
        return respond(error.status, error.status == 529   ? "Overloaded"
                                     : error.status == 413 ? "Request exceeds the maximum size"
                                                           : http::reason_phrase(error.status));
    }
  }

  void stamp(const Call& call, bool limited, http::Headers& headers) const override {
    const std::string reset =
        rfc3339(std::chrono::system_clock::now() + std::chrono::seconds(kRetryAfterSeconds), /*nanoseconds=*/false);
    headers.add("request-id", request_id(call));
    headers.add("anthropic-ratelimit-requests-limit", "50");
    headers.add("anthropic-ratelimit-requests-remaining", limited ? "0" : "49");
    headers.add("anthropic-ratelimit-requests-reset", reset);
    headers.add("anthropic-ratelimit-tokens-limit", "38000");
    headers.add("anthropic-ratelimit-tokens-remaining", "37000");
    headers.add("anthropic-ratelimit-tokens-reset", reset);
    if (limited) headers.add("retry-after", std::to_string(kRetryAfterSeconds));
  }
};

}  // namespace

const Provider& anthropic() {
  static const Anthropic kProvider;
  return kProvider;
}

}  // namespace mishap::llm
