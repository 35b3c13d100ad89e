#include "traffic/firing.hpp"

#include <fmt/format.h>

namespace mishap::traffic {
namespace {

Event event_for(const faults::Hit& hit, std::shared_ptr<const RequestLine> request) {
  return {.time = std::chrono::system_clock::now(),
          .request = std::move(request),
          .experiment = hit.experiment->share(),
          .fault = &hit.fault(),
          .match_number = hit.number,
          .chosen = hit.verdict == faults::Hit::Verdict::Chosen};
}

}  // namespace

Firing::Firing(Journal& journal, const faults::Hit& hit, std::shared_ptr<const RequestLine> request, Record* record)
    : journal_(journal), experiment_(*hit.experiment), record_(record), event_(event_for(hit, std::move(request))) {
  if (journal.watcher() != nullptr) journal.watcher()->on_chosen(event_);
}

Firing::~Firing() {
  if (holding_) fire("Held the body until the client left");
  let_through("the client left first");
}

void Firing::count() {
  if (!std::exchange(event_.fired, true)) experiment_.count_fired();
}

void Firing::begin_with(std::string_view sentence) {
  event_.detail.append(event_.detail.empty() ? "" : ". ").append(sentence);
}

void Firing::tag() {
  if (record_ == nullptr || !event_.fired) return;
  record_->attempt.experiment = event_.experiment;
  record_->attempt.fault = event_.fault;
  if (!record_->captured) return;
  record_->scenario = scenario_name();
  record_->fault = event_.result();
}

void Firing::settle() {
  settled_ = true;
  tag();
  journal_.record(std::move(event_));
}

void Firing::begin_effect(std::string_view sentence) {
  begin_with(sentence);
  count();
  tag();
}

void Firing::begin_delay(Duration delay) {
  if (settled_) return;
  begin_effect("Delayed " + format_duration(delay));
  if (event_.fault->only_delays()) settle();
}

void Firing::fire(std::string what) {
  if (settled_) return;
  const std::string before = std::exchange(event_.detail, std::move(what));
  count();
  if (!before.empty()) event_.detail = before + ". " + event_.result();
  settle();
}

void Firing::fire_failure(std::string what) {
  if (record_ != nullptr) {
    record_->failure = what;
    record_->attempt.broken_off = Clock::now();
  }
  fire(std::move(what));
}

void Firing::let_through(std::string_view why) {
  if (settled_) return;
  event_.detail = event_.fired ? fmt::format("{}, and no more ({})", event_.detail, why) : std::string(why);
  settle();
}

void log_passed_over(Journal& journal, const faults::Hit& hit, std::shared_ptr<const RequestLine> request) {
  if (!is_worth_logging(journal, hit)) return;
  Event event = event_for(hit, std::move(request));
  event.detail = hit.verdict == faults::Hit::Verdict::EarlierFaultApplied ? "an earlier fault applied"
                 : hit.verdict == faults::Hit::Verdict::Spared            ? "by chance"
                                                                          : "not its turn";
  journal.record(std::move(event));
}

}  // namespace mishap::traffic
