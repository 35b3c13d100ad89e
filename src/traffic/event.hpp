#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "faults/live.hpp"

namespace mishap::traffic {

/// What the log keeps of a request, or of whatever else matched. It is raw: the accessors redact.
class RequestLine {
 public:
  RequestLine(uint64_t number, const faults::Subject& subject);
  /// A connection or its handshake. Connections have numbers of their own.
  RequestLine(uint64_t number, faults::Layer layer, const http::Origin& destination);

  /// A system call, on a path or a destination. Its number is its process's id.
  RequestLine(uint64_t pid, faults::Call call, std::string_view subject);

  faults::Layer layer() const { return layer_; }
  /// "#7", "c7", "pid 7"
  std::string label() const;
  uint64_t number() const { return number_; }
  const std::string& method() const { return method_; }
  const http::Origin& origin() const { return origin_; }
  std::string path() const;
  std::string url() const;
  /// "GET https://example.com/a", "TCP localhost:5432"
  std::string describe() const { return std::string(trim(method_ + " " + url())); }

 private:
  faults::Layer layer_ = faults::Layer::Request;
  uint64_t number_;
  std::string method_;
  http::Origin origin_;
  std::string target_;
};

/// What became of one experiment's match of one request.
struct Event {
  /// Its place among all events, from 1.
  uint64_t sequence = 0;
  std::chrono::system_clock::time_point time;
  std::shared_ptr<const RequestLine> request;
  std::shared_ptr<const faults::LiveExperiment> experiment;
  /// One of the experiment's.
  const faults::Fault* fault = nullptr;
  uint64_t match_number = 0;
  /// The trigger picked this request, and no earlier fault had taken it.
  bool chosen = false;
  bool fired = false;
  /// Of a response that was composed for the request.
  int status = 0;
  /// What was done, or why it was let through. A fault whose definition says it all leaves this empty.
  std::string detail;

  /// "Answered 503", "Let through (the response has no body)".
  std::string result() const;
};

}  // namespace mishap::traffic
