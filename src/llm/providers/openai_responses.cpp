#include "llm/providers/openai.hpp"
#include "llm/providers/writing.hpp"

namespace mishap::llm::responses {
namespace {

/// The pieces of one response, in their states before and after the model has written.
class Writer {
 public:
  Writer(const Call& call, const Reply& reply)
      : call_(call),
        reply_(reply),
        refused_(reply.stop == Stop::Refused),
        cut_(reply.stop == Stop::Length || reply.stop == Stop::Filtered),
        message_id_(has_message() ? call.id("msg_", 48, 1) : ""),
        start_(fmt::format(
            FMT_COMPILE(
                R"({{"id":"{}","object":"response","created_at":{},"model":{},"error":null,"instructions":null,"metadata":{{}},)"
                R"("parallel_tool_calls":true,"temperature":1,"top_p":1,"tool_choice":"auto","tools":[],)"),
            call.id("resp_", 48), std::time(nullptr), json_quote(call.model))) {}

  std::string whole() const {
    std::string output = has_message() ? message(true) : "";
    if (reply_.tool_call) output += (output.empty() ? "" : ",") + function_call(true);
    return fmt::format(
        FMT_COMPILE(
            R"({}"status":"{}","incomplete_details":{},"output":[{}],"usage":{{"input_tokens":{},"input_tokens_details":{{"cached_tokens":0}},)"
            R"("output_tokens":{},"output_tokens_details":{{"reasoning_tokens":0}},"total_tokens":{}}}}})"),
        start_, status(true),
        !cut_                         ? "null"
        : reply_.stop == Stop::Length ? R"({"reason":"max_output_tokens"})"
                                      : R"({"reason":"content_filter"})",
        output, call_.input_tokens, reply_.output_tokens(), call_.input_tokens + reply_.output_tokens());
  }

  std::string stream() {
    for (const std::string_view type : {"response.created", "response.in_progress"}) {
      add(type, R"("response":)", start_,
          R"("status":"in_progress","incomplete_details":null,"output":[],"usage":null})");
    }
    if (has_message()) stream_message();
    if (reply_.breaks) return events_.take() + error_event(events_.count());
    if (reply_.tool_call) stream_function_call(*reply_.tool_call);
    add(cut_ ? "response.incomplete" : "response.completed", R"("response":)", whole());
    return events_.take();
  }

 private:
  bool has_message() const { return !reply_.text.empty() || !reply_.tool_call; }
  std::string_view status(bool done) const { return !done ? "in_progress" : cut_ ? "incomplete" : "completed"; }

  std::string part(std::string_view text) const {
    return refused_ ? R"({"type":"refusal","refusal":)" + json_quote(text) + "}"
                    : R"({"type":"output_text","annotations":[],"logprobs":[],"text":)" + json_quote(text) + "}";
  }
  std::string message(bool done) const {
    return fmt::format(FMT_COMPILE(R"({{"id":"{}","type":"message","status":"{}","role":"assistant","content":[{}]}})"),
                       message_id_, status(done), done ? part(reply_.text) : "");
  }
  std::string function_call(bool done) const {
    return fmt::format(
        FMT_COMPILE(R"({{"id":"{}","type":"function_call","status":"{}","call_id":"{}","name":{},"arguments":{}}})"),
        call_.id("fc_", 48, 2), status(done), call_.id("call_", 24, 3), json_quote(reply_.tool_call->name),
        json_quote(done ? reply_.tool_call->as_text() : ""));
  }

  void add(std::string_view type, std::string_view first, std::string_view second, std::string_view third = "") {
    events_.add(type, {R"({"type":")", type, R"(","sequence_number":)", fmt::format_int(events_.count()).c_str(), ",",
                       first, second, third, "}"});
  }

  void stream_message() {
    const std::string place =
        fmt::format(FMT_COMPILE(R"("item_id":"{}","output_index":0,"content_index":0,)"), message_id_);
    add("response.output_item.added", R"("output_index":0,"item":)", message(false));
    add("response.content_part.added", place, R"("part":)", part(""));
    for (const std::string_view text : deltas_of(reply_.text)) {
      add(refused_ ? "response.refusal.delta" : "response.output_text.delta", place,
          refused_ ? R"("delta":)" : R"("logprobs":[],"delta":)", json_quote(text));
    }
    if (reply_.breaks) return;
    add(refused_ ? "response.refusal.done" : "response.output_text.done", place,
        refused_ ? R"("refusal":)" : R"("logprobs":[],"text":)", json_quote(reply_.text));
    add("response.content_part.done", place, R"("part":)", part(reply_.text));
    add("response.output_item.done", R"("output_index":0,"item":)", message(true));
  }

  void stream_function_call(const ToolCall& tool) {
    const std::string index = has_message() ? R"("output_index":1,)" : R"("output_index":0,)";
    const std::string place = index + R"("item_id":")" + call_.id("fc_", 48, 2) + R"(",)";
    const std::string arguments = tool.as_text();
    add("response.output_item.added", index, R"("item":)", function_call(false));
    for (const std::string_view text : deltas_of(arguments))
      add("response.function_call_arguments.delta", place, R"("delta":)", json_quote(text));
    add("response.function_call_arguments.done", place, R"("name":)" + json_quote(tool.name) + R"(,"arguments":)",
        json_quote(arguments));
    add("response.output_item.done", index, R"("item":)", function_call(true));
  }

  const Call& call_;
  const Reply& reply_;
  bool refused_;
  bool cut_;
  std::string message_id_;
  std::string start_;
  Events events_;
};

}  // namespace

void read_details(Call& call) {
  const JsonView body = call.body;
  call.max_tokens = body["max_output_tokens"].number();
  for (const JsonView tool : body["tools"].items()) {
    if (tool["type"].text() == "function")
      call.tools.push_back({.name = tool["name"].text(), .parameters = tool["parameters"]});
  }
  call.force_tool(body["tool_choice"]["name"].text());
  call.follows_tool = body["input"].last()["type"].text() == "function_call_output";
  call.wants_json = body["text"]["format"]["type"].text().starts_with("json");
  call.output_schema = body["text"]["format"]["schema"];
}

std::string write_whole(const Call& call, const Reply& reply) { return Writer(call, reply).whole(); }

std::string write_stream(const Call& call, const Reply& reply) { return Writer(call, reply).stream(); }

std::string error_event(uint64_t events_sent) {
  return fmt::format(
      "event: error\ndata: "
      "{{\"type\":\"error\",\"sequence_number\":{},\"code\":\"server_error\",\"message\":\"{}\",\"param\":null}}\n\n",
      events_sent, kOpenAiServerError);
}

}  // namespace mishap::llm::responses
