#include "faults/trigger.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace mishap::faults {

Result<Trigger> Trigger::make(std::string_view kind_name, std::string_view value) {
  const auto* const name = std::ranges::find(kKindNames, to_lower(kind_name));
  if (name == kKindNames.end()) return fail(unknown_name("trigger", kind_name, kKindNames));
  Trigger trigger{.kind = static_cast<Kind>(name - kKindNames.begin())};
  if (trigger.kind == Kind::Always) {
    if (!value.empty()) return fail("'always' takes no value");
  } else if (trigger.kind == Kind::During) {
    const auto window = parse_duration_range(value);
    if (!window) return fail(window.error());
    trigger.window = {.low = value.contains("..") ? window->low : 0s, .high = window->high};
    if (trigger.window.low == trigger.window.high) return fail(fmt::format("'{}' is no time at all", value));
  } else {
    const auto count = parse_number<uint64_t>(value);
    const uint64_t least = trigger.kind == Kind::After ? 0 : 1;
    if (!count || *count < least) return fail(fmt::format("'{}' takes a whole number, {} or more", *name, least));
    trigger.count = *count;
  }
  return trigger;
}

Result<Trigger> Trigger::parse(std::string_view spec) {
  if (!spec.empty() && !is_letter(spec[0])) {
    // A bare 1 could mean the first match as well as every match.
    if (!spec.contains('%') && !spec.contains('.')) return fail(fmt::format("write first:{0}, nth:{0} or {0}%", spec));
    const auto chance = parse_fraction(spec);
    if (!chance) return fail(chance.error());
    return Trigger{.probability = *chance};
  }
  const std::string_view kind_name = take_until(spec, ':');
  return make(trim(kind_name), trim(spec));
}

MishapSchedule Trigger::schedule() const {
  return {.trigger = static_cast<MishapNumber>(kind),
          .count = count,
          .from = static_cast<MishapNumber>(window.low.count()),
          .until = static_cast<MishapNumber>(window.high.count()),
          .odds = static_cast<MishapNumber>(probability * 0x1p53)};
}

bool Trigger::is_due(uint64_t number, Duration elapsed) const {
  const MishapSchedule plain = schedule();
  return mishap_is_due(&plain, number, static_cast<MishapNumber>(elapsed.count())) != 0;
}

std::string Trigger::describe() const {
  const std::string chance = format_percent(probability) + " of the time";
  std::string text;
  switch (kind) {
    case Kind::Always:
      return probability < 1 ? chance : "every time";
    case Kind::First:
      text = count == 1 ? "the first time" : fmt::format("the first {} times", count);
      break;
    case Kind::After:
      text = fmt::format("after the first {}", count);
      break;
    case Kind::Nth:
      text = fmt::format("the {} time", ordinal(count));
      break;
    case Kind::Every:
      text = fmt::format("every {} time", ordinal(count));
      break;
    case Kind::During:
      text = "from " + format_duration_range(window);
      break;
  }
  return text + (per_call ? " for each call" : "") + (probability < 1 ? ", " + chance : "");
}

}  // namespace mishap::faults
