#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "base/handle.hpp"
#include "traffic/record.hpp"

namespace mishap::traffic {

using Records = std::vector<std::shared_ptr<const Record>>;

/// The latest finished exchanges, bounded in count and bytes. Safe to share between threads.
class Capture : Pinned {
 public:
  static constexpr size_t kMostRecords = 10'000;
  static constexpr size_t kMostBytes = 128 * kMiB;

  void add(std::shared_ptr<const Record> record);
  /// In the order in which they finished, those that are still kept of the ones added since `cursor`, which moves on.
  Records since(uint64_t& cursor) const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::deque<std::pair<std::shared_ptr<const Record>, size_t>> records_;
  size_t bytes_ = 0;
  uint64_t added_ = 0;
};

}  // namespace mishap::traffic
