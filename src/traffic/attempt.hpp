#pragma once

#include "faults/live.hpp"

namespace mishap::traffic {

/// How one exchange went, as far as the client's conduct can be judged by it.
struct Attempt {
  enum class Ending : uint8_t { ClientLeft, Whole, Broken };

  uint64_t number = 0;
  Clock::time_point started;
  /// When the head was sent; or, without one, the end.
  Clock::time_point answered;
  Clock::time_point ended;
  /// When a fault left the client without the rest of its response.
  std::optional<Clock::time_point> broken_off;
  /// 0 if the client got none.
  int status = 0;
  /// What the origin said, even if that was then lost.
  int origin_status = 0;
  Ending ending = Ending::ClientLeft;
  bool grpc_error = false;
  /// The least that the response asked the client to wait.
  std::optional<Duration> retry_after;
  /// Whose fault fired on it, if any.
  std::shared_ptr<const faults::LiveExperiment> experiment;
  const faults::Fault* fault = nullptr;

  /// When its connection was accepted, if it was the first request there.
  std::optional<Clock::time_point> connected;
  // These two are known only for an attempt that failed, or that a judge awaited.
  uint64_t client = 0;
  std::weak_ptr<const void> connection;

  /// A fault that only slows a response leaves it good.
  bool is_spoiled() const {
    return fault != nullptr && !fault->only_delays() && !fault->is<faults::Trickle>() &&
           !fault->is<faults::SlowStart>() && !fault->is<faults::Stale>() && !fault->is<faults::Respond>();
  }
  bool failed() const {
    return status == 0 || status >= 400 || grpc_error || ending == Ending::Broken || is_spoiled() ||
           (ending == Ending::ClientLeft && fault != nullptr);
  }
};

struct Record;

/// Is told of every exchange, on its worker's thread.
class Referee {
 public:
  virtual ~Referee() = default;
  /// Whether a request with that key may be the next attempt at a call that has failed.
  virtual bool awaits(uint64_t key) const = 0;
  /// The record has at least its attempt, and the start of the request's body.
  virtual void take(uint64_t key, const http::Request& request, const http::Origin& origin, const Record& record) = 0;

  /// The same for the same method, URL and length of body.
  static uint64_t key_of(const http::Request& request, const http::Origin& origin) {
    const std::hash<std::string_view> hash;
    return mix(mix(hash(request.target), hash(origin.host) + origin.port),
               mix(request.body_size.value_or(0), request.method));
  }
};

}  // namespace mishap::traffic
