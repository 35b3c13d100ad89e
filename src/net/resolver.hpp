#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "async/loop.hpp"
#include "base/error.hpp"
#include "base/string_map.hpp"
#include "net/address.hpp"

namespace mishap::net {

/// Looks up names off the loop's thread, and remembers the answers for a while.
class Resolver : Pinned {
 public:
  /// In the order to try them.
  Task<Result<std::vector<Address>>> resolve(std::string host, uint16_t port);

 private:
  struct Lookup {
    std::optional<Result<std::vector<Address>>> answer;
    Clock::time_point expires = Clock::time_point::max();
    async::Signal answered;
  };

  std::shared_ptr<Lookup> lookup(const std::string& host);
  void start_waiting();

  StringMap<std::shared_ptr<Lookup>> lookups_;
  std::deque<std::string> waiting_;
  size_t running_ = 0;
  /// Lets an answer that comes after the resolver has gone know it.
  std::shared_ptr<Resolver*> self_ = std::make_shared<Resolver*>(this);
};

/// Blocks until the system answers.
Result<std::vector<Address>> resolve_now(const std::string& host);

}  // namespace mishap::net
