#include "tcp/connection_faults.hpp"

namespace mishap::tcp {
namespace {

using faults::Direction;
using faults::LiveExperiment;

Direction direction_of(size_t stage) { return stage < 2 ? Direction::Downstream : Direction::Upstream; }

std::unique_ptr<Stage> make_stage(Affliction& affliction, size_t stage) {
  if (stage % 2 == 0) return make_latency(affliction, direction_of(stage));
  auto slowing = make_slowing(affliction, direction_of(stage));
  return slowing ? std::move(slowing) : make_breaking(affliction, direction_of(stage));
}

}  // namespace

void ConnectionFaults::follow(const faults::Lineup& lineup, Clock::time_point now) {
  std::vector<LiveExperiment*> candidates = lineup.candidates(faults::Layer::Connection, endpoint_, &peer_);
  std::erase_if(candidates,
                [](const LiveExperiment* live) { return live->definition().faults.front().is<faults::ShutPort>(); });
  std::vector<std::unique_ptr<Matched>> gone = std::exchange(matches_, {});
  for (LiveExperiment* experiment : candidates) {
    const uint64_t lineage = experiment->definition().lineage;
    const auto known = std::ranges::find_if(gone, [&](const auto& matched) {
      return matched && (matched->experiment.get() == experiment ||
                         (lineage != 0 && matched->experiment->definition().lineage == lineage));
    });
    if (known != gone.end() && (*known)->experiment.get() == experiment) {
      matches_.push_back(std::move(*known));
      continue;
    }
    Matched& matched = *matches_.emplace_back(match(*experiment, now));
    if (matched.from <= now) begin(matched, known == gone.end() ? nullptr : known->get(), now);
  }
  for (const auto& matched : gone) {
    if (matched) end(*matched, "the fault was taken away first");
  }
}

std::unique_ptr<ConnectionFaults::Matched> ConnectionFaults::match(LiveExperiment& experiment, Clock::time_point now) {
  if (!line_)
    line_ = std::make_shared<traffic::RequestLine>(journal_.number_connection(), faults::Layer::Connection,
                                                   endpoint_.destination());
  auto matched = std::make_unique<Matched>();
  matched->experiment = experiment.share();
  // A connection may last for hours, so a window is when its fault applies, and not when it has to open.
  Clock::time_point from = now;
  if (const faults::Trigger& trigger = experiment.definition().trigger; trigger.kind == faults::Trigger::Kind::During) {
    from = std::max(now, experiment.scenario().switched_on() + trigger.window.low);
    matched->until = experiment.scenario().switched_on() + trigger.window.high;
  }
  matched->hit = faults::decide(std::array{&experiment}, from).hits.front();
  if (matched->hit.verdict == faults::Hit::Verdict::Chosen) {
    matched->from = from;
    matched->firing.emplace(journal_, matched->hit, line_, nullptr);
  } else {
    matched->until = kNever;
    log_passed_over(journal_, matched->hit, line_);
  }
  return matched;
}

void ConnectionFaults::begin(Matched& matched, Matched* previous, Clock::time_point now) {
  matched.from = kNever;
  matched.since = now;
  for (size_t i = 0; i < matched.stages.size(); ++i) {
    const std::unique_ptr<Stage>& stage = matched.stages.at(i) = make_stage(matched, i);
    if (!stage) continue;
    if (previous != nullptr && previous->stages.at(i)) {
      chain(direction_of(i)).replace(*std::exchange(previous->stages.at(i), nullptr), *stage);
    } else {
      chain(direction_of(i)).add(*stage);
    }
  }
}

void ConnectionFaults::end(Matched& matched, std::string_view why) {
  matched.until = kNever;
  for (size_t i = 0; i < matched.stages.size(); ++i) {
    const std::unique_ptr<Stage> stage = std::move(matched.stages.at(i));
    if (!stage) continue;
    must_close_ = must_close_ || stage->closes_when_removed();
    chain(direction_of(i)).remove(*stage);
  }
  if (matched.firing) matched.firing->let_through(why);
}

Clock::time_point ConnectionFaults::keep_time(Clock::time_point now) {
  Clock::time_point next = kNever;
  for (const auto& matched : matches_) {
    if (matched->from <= now) begin(*matched, nullptr, now);
    if (matched->until <= now) end(*matched, "it had nothing to do in its window");
    next = std::min({next, matched->from, matched->until});
  }
  return next;
}

void ConnectionFaults::let_through(std::string_view why) {
  for (const auto& matched : matches_) {
    if (matched->firing) matched->firing->let_through(why);
  }
}

}  // namespace mishap::tcp
