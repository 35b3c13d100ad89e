#include <gmock/gmock.h>

#include "async/loop.hpp"
#include "async/task_group.hpp"

namespace mishap::async {
namespace {

Task<int> one() { co_return 1; }

Task<int> sum_of_ones(int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += co_await one();
  co_return total;
}

Task<> note_wake(Signal& signal, std::shared_ptr<int> wakes) {
  co_await signal.wait();
  ++*wakes;
}

TEST(Task, ManyThatEndAtOnceDoNotGrowTheStack) {
  Task<int> task = sum_of_ones(300'000);
  ASSERT_TRUE(task.await_ready());
  EXPECT_EQ(task.await_resume(), 300'000);
}

TEST(Task, OneThatIsCancelledAfterItsSignalNeverResumes) {
  Loop loop;
  Signal signal;
  const auto wakes = std::make_shared<int>();
  Task<> cancelled = note_wake(signal, wakes);
  Task<> kept = note_wake(signal, wakes);
  cancelled.start();
  kept.start();
  signal.notify();
  cancelled.cancel();
  loop.stop();
  loop.run();
  EXPECT_EQ(*wakes, 1);
}

TEST(Task, TheLoserOfARaceAndTheMembersOfAGroupAreDestroyed) {
  Loop loop;
  Signal never;
  const auto wakes = std::make_shared<int>();
  const auto race = [&]() -> Task<> {
    EXPECT_FALSE(co_await within(1ms, note_wake(never, wakes)));
    EXPECT_EQ(co_await within(1h, one()), 1);
    loop.stop();
  };
  {
    TaskGroup group;
    group.spawn(race());
    group.spawn(note_wake(never, wakes));
    loop.run();
    EXPECT_EQ(wakes.use_count(), 2);
  }
  EXPECT_EQ(wakes.use_count(), 1);
}

}  // namespace
}  // namespace mishap::async
