#pragma once

#include <memory>
#include <string_view>

#include "base/error.hpp"
#include "http/message.hpp"

namespace mishap::http1 {

/// Finds the empty line that ends a head, looking at each byte once however the head arrives.
class HeadScanner {
 public:
  /// The head's size with that line, once `input` holds it. Each call's input must extend the last's.
  std::optional<size_t> find_end(std::string_view input);

 private:
  size_t scanned_ = 0;
};

enum class Likeness : uint8_t { Request, NotRequest, TooShortToTell };

/// Whether a connection's first bytes are the start of an HTTP/1 request.
Likeness judge_start(std::string_view input);

/// Refuses whatever two servers could read differently.
Result<void> parse_request(std::string_view head, http::Request& request);

/// Mends what clients forgive: bare line feeds, folded lines, no space after the status, two framings.
Result<http::Response> parse_response(std::string_view head, std::string_view request_method);

/// Whether chunked is the last transfer coding.
bool is_chunked(const http::Headers& headers);

/// Whether the sender of this head keeps the connection open afterwards.
bool is_persistent(const http::Head& head);

class ChunkedDecoder {
 public:
  ChunkedDecoder();
  ~ChunkedDecoder();

  struct Step {
    size_t used = 0;
    std::string_view data;
    uint64_t chunk_left = 0;
    bool done = false;
    bool malformed = false;
  };
  /// Reads up to the end of the next run of data. The input that it does not use must be given again.
  Step next(std::string_view input, http::Headers& trailers);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace mishap::http1
