#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "base/units.hpp"
#include "faults/subject.hpp"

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
  Duration wait = 30s;
};

struct Reset {};

struct Drop {
  Portion after;
};

struct Trickle {
  uint64_t bytes_per_second = 2048;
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
  enum class Unit : uint8_t { Events, Bytes };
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

/// monostate: the experiment only delays.
using Action = std::variant<std::monostate, Respond, Compose, GrpcError, Timeout, Reset, Drop, Trickle, Truncate, Stale,
                            Cutoff, Stall, SlowStart, Patch>;

std::string describe(const Action& action);

struct Fault {
  static constexpr DurationRange kDefaultDelay{.low = 3s, .high = 3s};

  std::optional<DurationRange> delay;
  Action action;
  /// The origin does the work, and then its answer is lost.
  bool after_origin = false;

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
