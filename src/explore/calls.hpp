#pragma once

#include "base/json.hpp"
#include "traffic/capture.hpp"
#include "traffic/recording.hpp"

namespace mishap::explore {

/// Requests that do the same job: one method and URL with its ids folded, and one GraphQL operation or LLM prompt.
struct Call {
  /// The same from run to run.
  std::string name;
  /// A scenario's `match` for it, as JSON.
  std::string match;
  uint64_t requests = 0;
  bool writes = false;
  bool grpc = false;
  // About its responses.
  bool has_body = false;
  bool gives_json = false;
  bool streams = false;
};

/// In the order of their first requests. Call it once the command has ended. `replay` may be null.
std::vector<Call> calls_in(const traffic::Records& records, const std::optional<std::string>& url,
                           const traffic::Recording* replay);

}  // namespace mishap::explore
