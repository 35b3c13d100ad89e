#pragma once

#include <string>

#include "faults/plan.hpp"
#include "traffic/journal.hpp"
#include "traffic/record.hpp"

namespace mishap::traffic {

/// A fault that has been chosen for a request or a connection, until it is known whether it changed what the client
/// got. It logs exactly one event, and counts as fired at most once. Call it before the client can see the effect: the
/// run may end the moment that it does.
class Firing : Pinned {
 public:
  /// `record` is tagged if it fires, and may be null.
  Firing(Journal& journal, const faults::Hit& hit, std::shared_ptr<const RequestLine> request, Record* record);
  ~Firing();

  /// The first of these three settles it; later calls do nothing.
  void fire(std::string what = "");
  /// For a fault that leaves the client without a whole response.
  void fire_failure(std::string what);
  void let_through(std::string_view why);
  const std::string& scenario_name() const { return experiment_.scenario().definition().name; }
  /// While the response is held the client is kept waiting, so if it leaves then, the fault has fired.
  void note_holding(bool holding) { holding_ = holding; }
  void note_status(int status) { event_.status = status; }

  /// Counts as fired because of the wait. The event follows when the action beside the delay is settled.
  void begin_delay(Duration delay);

  /// The same for anything else that the client meets before the outcome is known.
  void begin_effect(std::string_view sentence);
  /// Puts a sentence in front of what fire() will say.
  void begin_with(std::string_view sentence);

  bool settled() const { return settled_; }
  bool fired() const { return event_.fired; }

 private:
  void count();
  void tag();
  void settle();

  Journal& journal_;
  faults::LiveExperiment& experiment_;
  Record* record_;
  Event event_;
  bool holding_ = false;
  bool settled_ = false;
};

inline bool is_worth_logging(const Journal& journal, const faults::Hit& hit) {
  using enum faults::Hit::Verdict;
  return hit.verdict == Chosen || hit.verdict == EarlierFaultApplied || journal.wants_every_match();
}

/// Logs a match whose fault was not chosen, if that is worth it.
void log_passed_over(Journal& journal, const faults::Hit& hit, std::shared_ptr<const RequestLine> request);

}  // namespace mishap::traffic
