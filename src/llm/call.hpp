#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json_view.hpp"

/// A call to a model and its reply, in no vendor's terms. Failure modes and the stand-in know only these.
namespace mishap::llm {

enum class Api : uint8_t { Chat, Responses, Embeddings, Other };

struct Tool {
  std::string_view name;
  JsonView parameters;
};

/// It points into the request and its parsed body.
struct Call {
  Api api = Api::Other;
  std::string_view path;
  /// No value if the body is not JSON.
  JsonView body;
  /// Whatever is random in the reply derives from this.
  uint64_t nonce = 0;
  uint64_t input_tokens = 1;

  std::string_view model;
  bool stream = false;
  std::optional<double> max_tokens;
  /// The tools that the model may call: none if the request forbids it, one if it names one.
  PooledVector<Tool> tools;
  bool must_call_tool = false;
  /// The last message gives the model a tool's result.
  bool follows_tool = false;
  bool wants_json = false;
  JsonView output_schema;

  /// For embeddings.
  PooledVector<JsonView> inputs;
  std::optional<double> dimensions;

  /// Keeps only the tool with this name, if one is named, and makes calling it a must.
  void force_tool(std::string_view name);
  /// An id of `length` letters and digits. Each `purpose` gives another.
  std::string id(std::string_view prefix, size_t length, uint64_t purpose = 0) const;
  std::string uuid() const;
};

enum class Stop : uint8_t { Finished, ToolCall, Length, Filtered, Refused };

struct ToolCall {
  std::string_view name;
  /// Always a JSON object.
  std::string arguments;
  /// How the model got it wrong. Each vendor shows that in its own way.
  enum class Flaw : uint8_t { None, Malformed, CutShort } flaw = Flaw::None;

  /// For vendors that hand over the model's text as it is, and so may give invalid JSON.
  std::string as_text() const;
  /// For those that hand over only what parses. A malformed call has a value of the wrong type.
  std::string as_object() const;
  /// What such a vendor streams, which is cut off where the model was.
  std::string as_streamed_object() const;
};

struct Reply {
  std::string text;
  std::optional<ToolCall> tool_call;
  Stop stop = Stop::Finished;
  /// The stream ends with an error event after its text.
  bool breaks = false;

  uint64_t output_tokens() const { return (text.size() + (tool_call ? tool_call->arguments.size() : 0) + 3) / 4; }
};

/// What is wrong, when the answer is an error.
enum class Problem : uint8_t { RateLimited, QuotaExhausted, ContextOverflow, Status };

struct Error {
  Problem problem = Problem::Status;
  /// For Problem::Status. The others have the vendor's own.
  int status = 500;
};

/// A rate limit asks for this wait: long enough to be a real one, short enough for a test suite.
constexpr int kRetryAfterSeconds = 1;

/// Cut between characters.
std::string first_half(std::string_view text);

/// Splits text as a stream's deltas do: before each space, and after a few characters in any case.
PooledVector<std::string_view> deltas_of(std::string_view text);

}  // namespace mishap::llm
