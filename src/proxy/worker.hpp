#pragma once

#include <memory>
#include <thread>

#include "async/loop.hpp"
#include "proxy/settings.hpp"

namespace mishap::proxy {

/// A thread with an event loop that accepts on every listener. A connection stays with the worker that took it.
class Worker : Pinned {
 public:
  Worker(Shared& shared, std::shared_ptr<const faults::Lineup> lineup);
  /// Ends whatever is still open without waiting for it. Every fault is settled and counted when this returns.
  ~Worker();

 private:
  void run(Shared& shared, std::shared_ptr<const faults::Lineup> lineup);

  std::shared_ptr<async::Mailbox> mailbox_ = std::make_shared<async::Mailbox>();
  /// Touched on the worker's thread only.
  async::Signal stop_;
  std::thread thread_;
};

}  // namespace mishap::proxy
