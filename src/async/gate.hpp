#pragma once

#include "async/loop.hpp"

namespace mishap::async {

/// Lets coroutines wait for one that is doing something on behalf of them all.
class Gate {
 public:
  /// Keeps the gate shut while it lives, which is until its coroutine is done or cancelled.
  class Shut : Pinned {
   public:
    explicit Shut(Gate& gate) : gate_(gate) { ++gate_.holders_; }
    ~Shut() {
      --gate_.holders_;
      gate_.opened_.notify();
    }

   private:
    Gate& gate_;
  };

  bool is_shut() const { return holders_ != 0; }
  /// Waits until one of those that keep it shut lets go.
  Task<> opening() { co_await opened_.wait(); }

 private:
  Signal opened_;
  size_t holders_ = 0;
};

}  // namespace mishap::async
