#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "base/pace.hpp"
#include "base/units.hpp"
#include "faults/subject.hpp"
#include "faults/syscall.hpp"

namespace mishap::faults {

/// How much of a body: a share of it, or a number of bytes.
struct Portion {
  std::optional<double> fraction = 0.5;
  uint64_t bytes = 0;

  uint64_t of(uint64_t total) const;
  std::string describe() const;
};

/// A response written in the scenario.
struct Respond {
  http::WholeResponse response;
  /// What the scenario itself gave, as opposed to what was filled in.
  http::Headers written_headers;
  bool has_written_body = false;
};

/// Writes a response to suit a request.
class Composer {
 public:
  virtual ~Composer() = default;
  virtual std::string_view name() const = 0;
  /// Whatever is random in it derives from `nonce`. Fails, with the reason, for a request that it cannot suit.
  virtual Result<http::WholeResponse> compose(Subject& subject, uint64_t nonce) const = 0;
};

struct Compose {
  std::shared_ptr<const Composer> composer;
};

struct GrpcError {
  size_t code = 14;
  std::string message;
};

struct Timeout {
  /// On a connection, zero is for ever.
  Duration wait = 30s;
};

struct Reset {
  // Both are for connections. The wait starts at once, or with the first data in the fault's direction.
  Duration wait{};
  bool on_data = false;
};

struct Drop {
  Portion after;
};

struct Trickle {
  /// On a connection, zero holds everything back.
  uint64_t bytes_per_second = 2048;
  /// If connections share the rate.
  std::shared_ptr<Pace> shared;
};

struct Truncate {
  Portion to;
};

struct Stale {};

struct Cutoff {
  enum class Cut : uint8_t { Abrupt, Clean, Error };
  uint64_t events = 0;
  Cut cut = Cut::Abrupt;
};

struct Stall {
  enum class Unit : uint8_t { Events, Bytes, Nanoseconds };
  uint64_t after = 0;
  Unit unit = Unit::Events;
  /// If given, the connection is dropped after this much silence.
  std::optional<Duration> limit;
};

/// The head comes at once, and the body after a wait.
struct SlowStart {
  Duration wait{};
};

struct Patch {
  std::shared_ptr<const Json> merge_patch;
};

/// The end of the stream is passed on late.
struct SlowClose {
  Duration wait{};
};

/// The connection works for this long, and is then closed.
struct Lifetime {
  Duration length{};
};

/// The stream leaves in separate writes of `least` to `most` bytes.
struct Slice {
  uint64_t least = 1;
  uint64_t most = 1;
  Duration gap{};
};

/// Packet loss as an app meets it under TCP: every byte arrives, some of them late.
struct Loss {
  double share = 0;
};

/// What no network does: some of the stream never arrives, and the rest carries on.
struct DeleteData {
  double share = 0;
  /// Is added to the share straight after a deletion.
  double correlation = 0;
};

/// A listening port that lets nobody connect.
struct ShutPort {
  enum class How : uint8_t { Refuse, Ignore };
  How how = How::Refuse;
};

struct BadTls {
  enum class Kind : uint8_t { Expired, WrongHost, Untrusted, Stall };
  static constexpr auto kKindNames = std::to_array<std::string_view>({"expired", "wrong-host", "untrusted", "stall"});
  Kind kind = Kind::Expired;
};

/// A read or a write that really moves less than it could have.
struct Short {
  Portion to;
};

/// Upstream is from the client to the origin.
enum class Direction : uint8_t { Downstream, Upstream, Both };
constexpr auto kDirectionNames = std::to_array<std::string_view>({"downstream", "upstream", "both"});

/// monostate: the experiment only delays.
using Action =
    std::variant<std::monostate, Respond, Compose, GrpcError, Timeout, Reset, Drop, Trickle, Truncate, Stale, Cutoff,
                 Stall, SlowStart, Patch, SlowClose, Lifetime, Slice, Loss, DeleteData, ShutPort, BadTls, Errno, Short>;

std::string describe(const Action& action);

struct Fault {
  static constexpr DurationRange kDefaultDelay{.low = 3s, .high = 3s};

  std::optional<DurationRange> delay;
  Action action;
  /// The origin does the work, and then its answer is lost.
  bool after_origin = false;
  /// Which of a connection's two streams it acts on.
  Direction direction = Direction::Downstream;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(action);
  }
  bool only_delays() const { return is<std::monostate>(); }
  /// Whether the action stands in for the origin's answer, instead of changing it.
  bool replaces_answer() const {
    return is<Respond>() || is<Compose>() || is<GrpcError>() || is<Timeout>() || is<Reset>();
  }

  /// A short name for what it does: "503", "drop at 50%".
  std::string describe() const;
};

}  // namespace mishap::faults
