#include <zlib.h>

#include "base/bytes.hpp"
#include "llm/provider.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm {
namespace {

/// AWS's binary event stream. A frame is two lengths and their checksum, headers, a payload, and a checksum of it all.
class EventFrames {
 public:
  void add(std::string_view type, std::initializer_list<std::string_view> payload, bool exception = false) {
    const std::array<http::Field, 3> headers{{{.name = exception ? ":exception-type" : ":event-type", .value = type},
                                              {.name = ":content-type", .value = "application/json"},
                                              {.name = ":message-type", .value = exception ? "exception" : "event"}}};
    size_t headers_size = 0;
    size_t payload_size = 0;
    for (const http::Field header : headers) headers_size += header.name.size() + header.value.size() + 4;
    for (const std::string_view part : payload) payload_size += part.size();
    const size_t start = bytes_.size();
    append_big_endian(bytes_, 16 + headers_size + payload_size, 4);
    append_big_endian(bytes_, headers_size, 4);
    add_checksum(start);
    for (const http::Field header : headers) {
      append_big_endian(bytes_, header.name.size(), 1);
      bytes_.append(header.name) += '\7';  // The value is a string.
      append_big_endian(bytes_, header.value.size(), 2);
      bytes_ += header.value;
    }
    for (const std::string_view part : payload) bytes_ += part;
    add_checksum(start);
  }
  std::string take() { return std::move(bytes_); }

 private:
  void add_checksum(size_t start) {
    append_big_endian(bytes_, crc32_z(0, as_bytes(&bytes_[start]), bytes_.size() - start), 4);
  }

  std::string bytes_;
};

std::string_view stop_reason(Stop stop) {
  constexpr auto kReasons =
      std::to_array<std::string_view>({"end_turn", "tool_use", "max_tokens", "content_filtered", "content_filtered"});
  return kReasons.at(static_cast<size_t>(stop));
}

std::string_view exception_name(int status) {
  return name_for_status(status,
                         {{401, "AccessDenied"},
                          {403, "AccessDenied"},
                          {404, "ResourceNotFound"},
                          {408, "ModelTimeout"},
                          {424, "ModelError"},
                          {429, "Throttling"},
                          {503, "ServiceUnavailable"}},
                         "Validation", "InternalServer");
}

std::string usage(const Call& call, const Reply& reply) {
  return fmt::format(
      FMT_COMPILE(R"("usage":{{"inputTokens":{},"outputTokens":{},"totalTokens":{}}},"metrics":{{"latencyMs":412}})"),
      call.input_tokens, reply.output_tokens(), call.input_tokens + reply.output_tokens());
}

std::string tool_use(const Call& call, const ToolCall& tool) {
  return fmt::format(FMT_COMPILE(R"({{"toolUse":{{"toolUseId":"{}","name":{})"), call.id("tooluse_", 22),
                     json_quote(tool.name));
}

/// The Converse API.
class Bedrock final : public Provider {
 public:
  Bedrock() : Provider("bedrock", {"bedrock-runtime*.amazonaws.com"}) {}

  Api api_of(std::string_view path) const override {
    return path.ends_with("/converse") || path.ends_with("/converse-stream") ? Api::Chat : Api::Other;
  }

  std::string error_event(const Call&, uint64_t) const override {
    EventFrames frames;
    frames.add(
        "modelStreamErrorException",
        {R"({"message":"The system encountered an unexpected error during processing. Try your request again."})"},
        /*exception=*/true);
    return frames.take();
  }

 private:
  std::string_view stream_type() const override { return "application/vnd.amazon.eventstream"; }

  void read_details(Call& call) const override {
    const JsonView body = call.body;
    call.model = name_in_path(call.path, "/model/", '/');
    call.stream = call.path.ends_with("/converse-stream");
    call.max_tokens = body["inferenceConfig"]["maxTokens"].number();
    for (const JsonView tool : body["toolConfig"]["tools"].items())
      call.tools.push_back(
          {.name = tool["toolSpec"]["name"].text(), .parameters = tool["toolSpec"]["inputSchema"]["json"]});
    call.must_call_tool = body["toolConfig"]["toolChoice"]["any"].exists();
    call.force_tool(body["toolConfig"]["toolChoice"]["tool"]["name"].text());
    call.follows_tool = std::ranges::any_of(body["messages"].last()["content"].items(),
                                            [](JsonView block) { return block["toolResult"].exists(); });
    call.output_schema = body.at("/outputConfig/textFormat/structure/jsonSchema/schema");
  }

  std::string write_whole(const Call& call, const Reply& reply) const override {
    std::string content = reply.text.empty() ? "" : R"({"text":)" + json_quote(reply.text) + "}";
    if (const auto& tool = reply.tool_call)
      content += fmt::format(FMT_COMPILE(R"({}{},"input":{}}}}})"), content.empty() ? "" : ",", tool_use(call, *tool),
                             tool->as_object());
    return fmt::format(
        FMT_COMPILE(R"({{"output":{{"message":{{"role":"assistant","content":[{}]}}}},"stopReason":"{}",{}}})"),
        content, stop_reason(reply.stop), usage(call, reply));
  }

  std::string write_stream(const Call& call, const Reply& reply) const override {
    EventFrames frames;
    frames.add("messageStart", {R"({"role":"assistant"})"});
    for (const std::string_view text : deltas_of(reply.text))
      frames.add("contentBlockDelta", {R"({"contentBlockIndex":0,"delta":{"text":)", json_quote(text), "}}"});
    if (reply.breaks) return frames.take() + error_event(call, 0);
    if (!reply.text.empty()) frames.add("contentBlockStop", {R"({"contentBlockIndex":0})"});
    if (const auto& tool = reply.tool_call) {
      const std::string_view block = reply.text.empty() ? R"({"contentBlockIndex":0)" : R"({"contentBlockIndex":1)";
      const std::string input = tool->as_streamed_object();
      frames.add("contentBlockStart", {block, R"(,"start":)", tool_use(call, *tool), "}}}"});
      for (const std::string_view text : deltas_of(input))
        frames.add("contentBlockDelta", {block, R"(,"delta":{"toolUse":{"input":)", json_quote(text), "}}}"});
      frames.add("contentBlockStop", {block, "}"});
    }
    frames.add("messageStop", {R"({"stopReason":")", stop_reason(reply.stop), R"("})"});
    frames.add("metadata", {"{", usage(call, reply), "}"});
    return frames.take();
  }

  http::WholeResponse write_error(const Call&, Error error) const override {
    const auto respond = [](int status, std::string_view message) {
      auto response = json_response(status, R"({"message":)" + json_quote(message) + "}");
      response.head.headers.add("x-amzn-ErrorType", std::string(exception_name(status)) + "Exception");
      return response;
    };
    switch (error.problem) {
      case Problem::RateLimited:
        return respond(429, "Too many requests, please wait before trying again.");
      case Problem::QuotaExhausted:
        return respond(429, "Too many tokens per day, please wait before trying again.");
      case Problem::ContextOverflow:
        return respond(400, "Input is too long for requested model.");
      default:
        return respond(error.status, error.status == 503 ? "Bedrock is unable to process your request."
                                                         : http::reason_phrase(error.status));
    }
  }

  void stamp(const Call& call, bool, http::Headers& headers) const override {
    headers.add("x-amzn-RequestId", call.uuid());
  }
};

}  // namespace

const Provider& bedrock() {
  static const Bedrock kProvider;
  return kProvider;
}

}  // namespace mishap::llm
