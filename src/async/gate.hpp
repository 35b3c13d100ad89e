#pragma once

#include "async/loop.hpp"

namespace mishap::async {

/// Lets coroutines wait for one that is doing something on behalf of them all.
class Gate {
 public:
  /// Keeps the gate shut while it lives, which is until its coroutine is done or cancelled.
  class Shut : Pinned {
   public:
    explicit Shut(Gate& gate) : gate_(gate) { gate_.shut_ = true; }
    ~Shut() {
      gate_.shut_ = false;
      gate_.opened_.notify();
    }

   private:
    Gate& gate_;
  };

  bool is_shut() const { return shut_; }
  Wait opening() { return opened_.wait(); }

 private:
  Signal opened_;
  bool shut_ = false;
};

}  // namespace mishap::async
