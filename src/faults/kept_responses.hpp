#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/budget.hpp"
#include "base/string_map.hpp"
#include "faults/subject.hpp"

namespace mishap::faults {

struct KeptResponse : http::WholeResponse {
  Reservation memory;
};

/// The first response to each request, for `stale`. Safe to share between threads.
class KeptResponses {
 public:
  /// Requests are told apart by method, URL and GraphQL operation.
  static std::string key_of(Subject& subject) {
    std::string key = subject.request().method + " " + subject.url();
    for (const std::string& operation : subject.operations()) key += " " + operation;
    return key;
  }

  std::shared_ptr<const KeptResponse> find(std::string_view key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = responses_.find(key);
    return found == responses_.end() ? nullptr : found->second;
  }

  /// Does nothing if one is kept already.
  void keep(const std::string& key, std::shared_ptr<const KeptResponse> response) {
    const std::scoped_lock lock(mutex_);
    responses_.try_emplace(key, std::move(response));
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    responses_.clear();
  }

 private:
  mutable std::mutex mutex_;
  StringMap<std::shared_ptr<const KeptResponse>> responses_;
};

}  // namespace mishap::faults
