#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/handle.hpp"
#include "http/message.hpp"

namespace mishap::http {

enum class EventFormat : uint8_t { None, ServerSent, JsonLines, Aws, Grpc, GrpcWeb, WebSocket };

EventFormat event_format_of(const Response& response);

/// Finds where the events of a stream end, however its bytes are split, without holding them.
class EventScanner : Pinned {
 public:
  /// Null if it is not a stream of events.
  static std::unique_ptr<EventScanner> for_response(const Response& response);
  virtual ~EventScanner() = default;

  /// Reads `bytes` up to the end of the next event and says how many that took; or reads them all and says nothing.
  virtual std::optional<size_t> next_end(std::string_view bytes) = 0;

  /// What a server sends to end such a stream properly, as a success or as a failure. How a stream of server-sent or
  /// AWS events fails is up to its API, so for those the failure has no bytes.
  struct Farewell {
    std::string bytes;
    Headers trailers;
  };
  virtual Farewell farewell(bool /*failed*/) const { return {}; }
};

/// The head of a frame of a binary protocol.
struct Frame {
  /// With the head.
  uint64_t size = 0;
  bool ends_event = true;
};

/// Nothing until `start` holds the whole head.
std::optional<Frame> websocket_frame(std::string_view start);

}  // namespace mishap::http
