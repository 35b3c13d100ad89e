#pragma once

#include "traffic/journal.hpp"

namespace mishap::report {

/// Writes a line on stderr for each match, fault and problem, as it happens.
class VerboseLog final : public traffic::Watcher {
 public:
  void on_chosen(const traffic::Event& event) override;
  void on_event(const traffic::Event& event) override;
  void on_problem(std::string_view problem) override;
};

}  // namespace mishap::report
