#include "verdict/judge.hpp"

#include <gmock/gmock.h>

#include "config/scenario_file.hpp"
#include "traffic/record.hpp"

namespace mishap::verdict {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Feeds a judge on a clock of its own.
class JudgeTest : public testing::Test {
 protected:
  struct Exchange {
    Duration after{};
    int status = 200;
    Duration takes = 1ms;
    std::string target = "/a";
    /// If it is given, the head comes at once, and a stall begins this long after.
    std::optional<Duration> stalls_after;
  };

  void send(const Exchange& exchange) {
    http::Request request;
    request.method = "GET";
    request.target = exchange.target;
    traffic::Record record;
    record.request_body.ended = true;
    const Clock::time_point started = now_ + exchange.after;
    now_ = started + exchange.takes;
    record.attempt = {.number = ++count_,
                      .started = started,
                      .answered = now_,
                      .ended = now_,
                      .status = exchange.status,
                      .client = 1};
    if (exchange.stalls_after) {
      record.attempt.answered = started;
      record.attempt.broken_off = started + *exchange.stalls_after;
    }
    if (exchange.status == 200 && !exchange.stalls_after) {
      record.attempt.ending = traffic::Attempt::Ending::Whole;
    } else {
      record.attempt.experiment = scenario_->experiments()[exchange.stalls_after ? 1 : 0].share();
      record.attempt.fault = &record.attempt.experiment->definition().faults.front();
    }
    judge_.take(traffic::Referee::key_of(request, {}), request, {}, record);
  }

  std::vector<std::string_view> kinds() const {
    std::vector<std::string_view> found;
    for (const Finding& finding : judge_.judgement().findings) found.push_back(finding.kind);
    return found;
  }

  Judge judge_;

 private:
  std::shared_ptr<faults::LiveScenario> scenario_ = std::make_shared<faults::LiveScenario>(
      config::parse_scenario(
          "experiments: [{match: {url: '*'}, fault: {timeout: 1h}}, {match: {url: '*'}, fault: {stall_after: 9}}]", "s")
          .scenario,
      0, Clock::time_point());
  Clock::time_point now_;
  uint64_t count_ = 0;
};

TEST_F(JudgeTest, SittingOutTwoMinutesIsHavingNoTimeout) {
  send({.status = 0, .takes = 119s});
  EXPECT_THAT(kinds(), IsEmpty());
  send({.status = 0, .takes = 120s, .target = "/b"});
  EXPECT_THAT(kinds(), ElementsAre("no-timeout"));
}

TEST_F(JudgeTest, OnlyTheSilenceOfAStalledStreamIsAWait) {
  send({.takes = 200s, .stalls_after = 190s});
  EXPECT_THAT(kinds(), IsEmpty());
  send({.takes = 200s, .target = "/b", .stalls_after = 10s});
  EXPECT_THAT(kinds(), ElementsAre("no-timeout"));
}

TEST_F(JudgeTest, RetryingAtOnceAfterALongWaitIsNoHammering) {
  for (int i = 0; i < 5; ++i) send({.status = 0, .takes = 5s});
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_F(JudgeTest, TheSameRequestMuchLaterIsANewCall) {
  for (int i = 0; i < 30; ++i) send({.after = 61s, .status = 403});
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_F(JudgeTest, WhatLookedLikeRetriesTurnsOutToBePolling) {
  for (int i = 0; i < 15; ++i) send({.after = 1s, .status = 503});
  send({.after = 1s});
  EXPECT_THAT(kinds(), ElementsAre("retry-storm"));
  send({.after = 1s});
  EXPECT_THAT(kinds(), IsEmpty());
}

TEST_F(JudgeTest, LikeCallsAreOneFindingAndNoneIsLostPastTheBounds) {
  for (int call = 0; call < 10'100; ++call) {
    for (int i = 0; i < 4; ++i) send({.status = 503, .takes = 1us, .target = fmt::format("/orders/{}", call)});
  }
  const Judgement judgement = judge_.judgement();
  ASSERT_EQ(judgement.findings.size(), 1);
  EXPECT_EQ(judgement.findings.front().calls, 10'100);
  EXPECT_EQ(judgement.calls.size(), 200);
}

}  // namespace
}  // namespace mishap::verdict
