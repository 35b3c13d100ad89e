#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/pool.hpp"
#include "http/message.hpp"
#include "http/url.hpp"
#include "traffic/attempt.hpp"

namespace mishap::traffic {

/// The start of a body as it was on the wire, and the size of all of it.
struct CapturedBody {
  std::string bytes;
  uint64_t size = 0;
  bool ended = false;

  void add(std::string_view data, size_t cap) {
    size += data.size();
    bytes += data.substr(0, cap - bytes.size());
  }
  bool is_whole() const { return ended && bytes.size() == size; }
};

// Replay knows these in a recording, so they are part of its format.
constexpr std::string_view kClientLeft = "The client left";
constexpr std::string_view kBodyLeftOut = "left out: ";
constexpr std::string_view kBodyCut = "only the first ";

/// One exchange as the client saw it. It is raw: whatever shows it redacts.
struct Record {
  static constexpr size_t kRequestCap = 1 * kMiB;

  Attempt attempt;
  std::chrono::system_clock::time_point started;
  Duration duration{};
  bool in_flight = true;
  /// Otherwise it is only for the referee, and has no more than that needs.
  bool captured = false;
  /// The names of the client's process.
  std::shared_ptr<const std::vector<std::string>> app;

  http::Origin origin;
  http::Request request;
  CapturedBody request_body;
  std::optional<http::Response> response;
  CapturedBody response_body;
  http::Headers trailers;

  /// The scenario that broke it and what was done; empty if none did.
  std::string scenario;
  std::string fault;
  /// Why the client did not get a whole response; empty if it did.
  std::string failure;
  /// The names of the rules that applied.
  std::vector<std::string> rules;

  uint64_t number() const { return attempt.number; }
  size_t memory() const {
    return sizeof(Record) + request.target.size() + request_body.bytes.capacity() + response_body.bytes.capacity() +
           (3 * (request.headers.lines().size() + (response ? response->headers.lines().size() : 0)));
  }
};

}  // namespace mishap::traffic
