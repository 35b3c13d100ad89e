#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/json.hpp"
#include "base/units.hpp"
#include "http/message.hpp"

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
  enum class Cut : uint8_t { Abrupt, Clean };
  uint64_t events = 0;
  Cut cut = Cut::Abrupt;
};

struct Stall {
  enum class Unit : uint8_t { Events, Bytes };
  uint64_t after = 0;
  Unit unit = Unit::Events;
};

struct Patch {
  std::shared_ptr<const Json> merge_patch;
};

/// monostate: the experiment only delays.
using Action = std::variant<std::monostate, Respond, GrpcError, Timeout, Reset, Drop, Trickle, Truncate, Stale, Cutoff,
                            Stall, Patch>;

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
  bool replaces_answer() const { return is<Respond>() || is<GrpcError>() || is<Timeout>() || is<Reset>(); }

  /// A short name for what it does: "503", "drop at 50%".
  std::string describe() const;
};

}  // namespace mishap::faults
