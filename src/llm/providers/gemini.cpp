#include "llm/provider.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm {
namespace {

std::string_view status_name(int status) {
  return name_for_status(status,
                         {{401, "UNAUTHENTICATED"},
                          {403, "PERMISSION_DENIED"},
                          {404, "NOT_FOUND"},
                          {409, "ABORTED"},
                          {429, "RESOURCE_EXHAUSTED"},
                          {503, "UNAVAILABLE"},
                          {504, "DEADLINE_EXCEEDED"}},
                         "INVALID_ARGUMENT", "INTERNAL");
}

constexpr std::string_view kOverloaded = "The model is overloaded. Please try again later.";

std::string error_body(int status, std::string_view message, std::string_view details = "") {
  return fmt::format(FMT_COMPILE(R"({{"error":{{"code":{},"message":{},"status":"{}"{}}}}})"), status,
                     json_quote(message), status_name(status), details);
}

/// Gemini gives the wait in the body, and tells a day's quota from a minute's by its id.
std::string quota_error(const Call& call, std::string_view period, int wait) {
  return error_body(
      429, "You exceeded your current quota, please check your plan and billing details.",
      fmt::format(
          FMT_COMPILE(
              R"(,"details":[{{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{{"quotaId":"GenerateRequestsPer{}PerProjectPerModel",)"
              R"("quotaDimensions":{{"model":{}}}}}]}},{{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"{}s"}}])"),
          period, json_quote(call.model), wait));
}

std::string text_part(std::string_view text) { return R"({"text":)" + json_quote(text) + "}"; }

/// What follows the candidates in every chunk.
std::string closing(const Call& call, const Reply& reply) {
  return fmt::format(
      FMT_COMPILE(
          R"("index":0}}],"usageMetadata":{{"promptTokenCount":{},"candidatesTokenCount":{},"totalTokenCount":{}}},"modelVersion":{},"responseId":"{}"}})"),
      call.input_tokens, reply.output_tokens(), call.input_tokens + reply.output_tokens(), json_quote(call.model),
      call.id("", 22));
}

/// The whole response, or a stream's last chunk, with this much of the text.
std::string last_chunk(const Call& call, const Reply& reply, std::string_view text) {
  constexpr auto kReasons = std::to_array<std::string_view>({"STOP", "STOP", "MAX_TOKENS", "SAFETY", "SAFETY"});
  std::string parts = text.empty() ? "" : text_part(text);
  std::string finish = json_quote(kReasons.at(static_cast<size_t>(reply.stop)));
  if (const auto& tool = reply.tool_call; tool && tool->flaw == ToolCall::Flaw::Malformed) {
    finish = R"("MALFORMED_FUNCTION_CALL","finishMessage":)" +
             json_quote(fmt::format("Malformed function call: {}({}", tool->name, tool->as_text()));
  } else if (tool) {
    parts += fmt::format(FMT_COMPILE(R"({}{{"functionCall":{{"name":{},"args":{}}}}})"), parts.empty() ? "" : ",",
                         json_quote(tool->name), tool->as_object());
  }
  return fmt::format(FMT_COMPILE(R"({{"candidates":[{{"content":{{{}"role":"model"}},"finishReason":{},{})"),
                     parts.empty() ? "" : R"("parts":[)" + parts + "],", finish, closing(call, reply));
}

/// Its JSON takes each name in two spellings, and the SDKs differ.
JsonView member(JsonView object, std::string_view camel_case, std::string_view snake_case) {
  return object[camel_case].otherwise(object[snake_case]);
}

void read_tools(Call& call) {
  const JsonView choice =
      member(member(call.body, "toolConfig", "tool_config"), "functionCallingConfig", "function_calling_config");
  if (iequals(choice["mode"].text(), "none")) return;
  for (const JsonView tool : call.body["tools"].items()) {
    for (const JsonView function : member(tool, "functionDeclarations", "function_declarations").items()) {
      call.tools.push_back(
          {.name = function["name"].text(),
           .parameters =
               member(function, "parametersJsonSchema", "parameters_json_schema").otherwise(function["parameters"])});
    }
  }
  call.must_call_tool = iequals(choice["mode"].text(), "any");
  call.force_tool(member(choice, "allowedFunctionNames", "allowed_function_names").last().text());
  call.follows_tool =
      member(call.body["contents"].last()["parts"].last(), "functionResponse", "function_response").exists();
}

class Gemini final : public Provider {
 public:
  Gemini() : Provider("gemini", {"generativelanguage.googleapis.com", "*aiplatform.googleapis.com"}) {}

  Api api_of(std::string_view path) const override {
    if (path.ends_with(":generateContent") || path.ends_with(":streamGenerateContent")) return Api::Chat;
    return path.ends_with(":embedContent") || path.ends_with(":batchEmbedContents") ? Api::Embeddings : Api::Other;
  }

  std::string error_event(const Call&, uint64_t) const override {
    return "data: " + error_body(503, kOverloaded) + "\r\n\r\n";
  }
  size_t embedding_size(const Call& call) const override { return call.model.starts_with("gemini") ? 3072 : 768; }

 private:
  void read_details(Call& call) const override {
    call.model = name_in_path(call.path, "/models/", ':');
    call.stream = call.path.ends_with(":streamGenerateContent");
    if (call.api == Api::Embeddings) {
      const JsonView batch = call.body["requests"];
      for (const JsonView request : batch.is_array() ? batch.items() : PooledVector<JsonView>{call.body}) {
        call.inputs.push_back(request["content"]["parts"]);
        call.dimensions = member(request, "outputDimensionality", "output_dimensionality").number();
      }
      return;
    }
    const JsonView config = member(call.body, "generationConfig", "generation_config");
    call.max_tokens = member(config, "maxOutputTokens", "max_output_tokens").number();
    call.wants_json = member(config, "responseMimeType", "response_mime_type").text() == "application/json";
    call.output_schema = member(config, "responseJsonSchema", "response_json_schema")
                             .otherwise(member(config, "responseSchema", "response_schema"));
    read_tools(call);
  }

  std::string write_whole(const Call& call, const Reply& reply) const override {
    return last_chunk(call, reply, reply.text);
  }

  std::string write_stream(const Call& call, const Reply& reply) const override {
    Events events;
    const std::string end = closing(call, reply);
    auto deltas = deltas_of(reply.text);
    const std::string_view last = deltas.empty() ? "" : deltas.back();
    if (!deltas.empty()) deltas.pop_back();
    for (const std::string_view text : deltas)
      events.add("", {R"({"candidates":[{"content":{"parts":[)", text_part(text), R"(],"role":"model"},)", end},
                 "\r\n");
    if (reply.breaks) return events.take() + error_event(call, events.count());
    events.add("", {last_chunk(call, reply, last)}, "\r\n");
    return events.take();
  }

  std::string write_embeddings(const Call& call, std::span<const std::vector<float>> vectors) const override {
    std::string list;
    for (const auto& values : vectors)
      list += fmt::format(R"({}{{"values":{}}})", list.empty() ? "" : ",", json_array(values));
    return call.path.ends_with(":embedContent") ? R"({"embedding":)" + list + "}" : R"({"embeddings":[)" + list + "]}";
  }

  http::WholeResponse write_error(const Call& call, Error error) const override {
    switch (error.problem) {
      case Problem::RateLimited:
        return json_response(429, quota_error(call, "Minute", kRetryAfterSeconds));
      case Problem::QuotaExhausted:
        return json_response(429, quota_error(call, "Day", 3600));
      case Problem::ContextOverflow:
        return json_response(
            400,
            error_body(400,
                       fmt::format("The input token count ({}) exceeds the maximum number of tokens allowed (1048576).",
                                   1048576 + call.input_tokens)));
      default:
        return json_response(
            error.status,
            error_body(error.status, error.status == 503 ? kOverloaded : http::reason_phrase(error.status)));
    }
  }

  // Its id and its limits are in the body.
  void stamp(const Call&, bool, http::Headers&) const override {}
};

}  // namespace

const Provider& gemini() {
  static const Gemini kProvider;
  return kProvider;
}

}  // namespace mishap::llm
