#include "report/verbose.hpp"

#include <fmt/format.h>

#include "base/file.hpp"

namespace mishap::report {
namespace {

void say(std::string_view text) { write_all(STDERR_FILENO, "[mishap] " + printable(text) + "\n"); }

void say(const traffic::Event& event, std::string_view what) {
  say(fmt::format("{} {}: {} match of {} / {}: {}", event.request->label(), event.request->describe(),
                  ordinal(event.match_number), event.experiment->scenario().definition().name,
                  event.experiment->definition().name, what));
}

}  // namespace

void VerboseLog::on_chosen(const traffic::Event& event) {
  // Any other fault is settled in the same instant, and one line is enough.
  const faults::Fault& fault = *event.fault;
  const bool at_once = fault.only_delays() || (fault.is<faults::Errno>() && !fault.delay) ||
                       (fault.replaces_answer() && !fault.after_origin && !fault.delay);
  if (!at_once) say(event, "Chosen");
}

void VerboseLog::on_event(const traffic::Event& event) { say(event, event.result()); }

void VerboseLog::on_problem(std::string_view problem) { say(problem); }

}  // namespace mishap::report
