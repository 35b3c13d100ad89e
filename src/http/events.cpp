#include "http/events.hpp"

namespace mishap::http {
namespace {

/// An event is a block of lines, at least one of them a data field, up to an empty line. Clients dispatch nothing
/// for other blocks, such as comments that keep the connection alive.
class ServerSentEvents final : public EventScanner {
 public:
  std::optional<size_t> next_end(std::string_view bytes) override {
    for (size_t i = 0; i < bytes.size(); ++i) {
      const char c = bytes[i];
      const bool after_cr = std::exchange(after_cr_, c == '\r');
      if (c == '\n' && after_cr) {
        if (std::exchange(lf_owed_, false)) return i + 1;
        crlf_ = true;
      } else if (std::exchange(lf_owed_, false)) {
        after_cr_ = false;
        return i;
      } else if (c != '\r' && c != '\n') {
        if (line_start_.size() < kDataField.size() && !is_byte_order_mark(c)) line_start_ += c;
      } else if (end_line()) {
        // In a stream with CRLF line ends, the event is whole only with its last LF.
        lf_owed_ = c == '\r' && crlf_;
        if (!lf_owed_) return i + 1;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr std::string_view kDataField = "data:";

  bool is_byte_order_mark(char c) const { return first_line_ && std::string_view("\xef\xbb\xbf").contains(c); }

  /// True if the line ends an event.
  bool end_line() {
    first_line_ = false;
    if (line_start_.empty()) return std::exchange(has_data_, false);
    has_data_ = has_data_ || line_start_ == kDataField || line_start_ == "data";
    line_start_.clear();
    return false;
  }

  std::string line_start_;
  bool first_line_ = true;
  bool has_data_ = false;
  bool after_cr_ = false;
  bool crlf_ = false;
  bool lf_owed_ = false;
};

class JsonLines final : public EventScanner {
 public:
  std::optional<size_t> next_end(std::string_view bytes) override {
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (bytes[i] == '\n' && std::exchange(has_content_, false)) return i + 1;
      has_content_ = has_content_ || !is_control(bytes[i]);
    }
    return std::nullopt;
  }

  Farewell farewell(bool failed) const override {
    return {.bytes = failed ? "{\"error\":\"internal server error\"}\n" : ""};
  }

 private:
  bool has_content_ = false;
};

class Frames final : public EventScanner {
 public:
  using ReadHead = std::optional<Frame> (*)(std::string_view start);
  using SayFarewell = Farewell (*)(bool failed);
  Frames(ReadHead read_head, SayFarewell say_farewell) : read_head_(read_head), say_farewell_(say_farewell) {}

  std::optional<size_t> next_end(std::string_view bytes) override {
    for (size_t at = 0; at < bytes.size();) {
      if (frame_) {
        const uint64_t step = std::min<uint64_t>(bytes.size() - at, frame_->size - seen_);
        at += step;
        seen_ += step;
      } else {
        head_ += bytes[at++];
        seen_ = head_.size();
        frame_ = read_head_(head_);
      }
      if (frame_ && seen_ >= frame_->size) {
        const bool ends_event = frame_->ends_event;
        head_.clear();
        frame_.reset();
        if (ends_event) return at;
      }
    }
    return std::nullopt;
  }

  Farewell farewell(bool failed) const override { return say_farewell_(failed); }

 private:
  ReadHead read_head_;
  SayFarewell say_farewell_;
  std::string head_;
  std::optional<Frame> frame_;
  uint64_t seen_ = 0;
};

std::optional<Frame> grpc_frame(std::string_view start) {
  constexpr size_t kHeadSize = 5;
  if (start.size() < kHeadSize) return std::nullopt;
  const bool grpc_web_trailers = (start[0] & 0x80) != 0;
  return Frame{.size = kHeadSize + read_big_endian(start.substr(1, 4)), .ends_event = !grpc_web_trailers};
}

EventScanner::Farewell grpc_farewell(bool failed) {
  EventScanner::Farewell farewell;
  farewell.trailers.add("grpc-status", failed ? "14" : "0");
  return farewell;
}

/// A browser cannot read trailers, so they are a last frame of the body.
EventScanner::Farewell grpc_web_farewell(bool failed) {
  const EventScanner::Farewell plain = grpc_farewell(failed);
  std::string frame = "\x80";
  append_big_endian(frame, plain.trailers.lines().size(), 4);
  return {.bytes = frame.append(plain.trailers.lines())};
}

/// A close frame with the code 1011 or 1000.
EventScanner::Farewell websocket_farewell(bool failed) {
  return {.bytes = failed ? "\x88\x02\x03\xf3" : "\x88\x02\x03\xe8"};
}

std::optional<Frame> aws_frame(std::string_view start) {
  if (start.size() < 4) return std::nullopt;
  return Frame{.size = read_big_endian(start)};
}

}  // namespace

std::optional<Frame> websocket_frame(std::string_view start) {
  if (start.size() < 2) return std::nullopt;
  const uint64_t short_length = start[1] & 0x7f;
  const size_t length_bytes = short_length == 127 ? 8 : short_length == 126 ? 2 : 0;
  if (start.size() < 2 + length_bytes) return std::nullopt;
  const uint64_t length = length_bytes == 0 ? short_length : read_big_endian(start.substr(2, length_bytes));
  const size_t mask_bytes = (start[1] & 0x80) != 0 ? 4 : 0;
  const bool final_fragment = (start[0] & 0x80) != 0;
  const bool control = (start[0] & 0x08) != 0;
  return Frame{.size = 2 + length_bytes + mask_bytes + length, .ends_event = final_fragment && !control};
}

EventFormat event_format_of(const Response& response) {
  using enum EventFormat;
  if (response.switches_protocols()) return response.headers.has_token("upgrade", "websocket") ? WebSocket : None;
  const std::string type = response.media_type();
  if (type.starts_with("application/grpc-web-text")) return None;  // Its frames are in base64.
  if (response.is_grpc()) return type.starts_with("application/grpc-web") ? GrpcWeb : Grpc;
  if (type == "text/event-stream") return ServerSent;
  if (type == "application/vnd.amazon.eventstream") return Aws;
  return type.ends_with("ndjson") || type.ends_with("jsonl") ? EventFormat::JsonLines : None;
}

std::unique_ptr<EventScanner> EventScanner::for_response(const Response& response) {
  switch (event_format_of(response)) {
    case EventFormat::ServerSent:
      return std::make_unique<ServerSentEvents>();
    case EventFormat::JsonLines:
      return std::make_unique<JsonLines>();
    case EventFormat::Aws:
      return std::make_unique<Frames>(aws_frame, [](bool) { return Farewell(); });
    case EventFormat::Grpc:
      return std::make_unique<Frames>(grpc_frame, grpc_farewell);
    case EventFormat::GrpcWeb:
      return std::make_unique<Frames>(grpc_frame, grpc_web_farewell);
    case EventFormat::WebSocket:
      return std::make_unique<Frames>(websocket_frame, websocket_farewell);
    default:
      return nullptr;
  }
}

}  // namespace mishap::http
