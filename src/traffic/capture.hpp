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
  struct Limits {
    size_t records = 10'000;
    size_t bytes = 128 * kMiB;
    size_t request_body = Record::kRequestCap;
    size_t response_body = 256 * kKiB;
  };
  /// For a recording that is to be replayed.
  static constexpr Limits kWhole{
      .records = 1'000'000, .bytes = 1024 * kMiB, .request_body = 16 * kMiB, .response_body = 64 * kMiB};

  explicit Capture(Limits limits) : limits_(limits) {}
  const Limits& limits() const { return limits_; }

  void add(std::shared_ptr<const Record> record);
  /// In the order in which they finished, those that are still kept of the ones added since `cursor`, which moves on.
  Records since(uint64_t& cursor) const;
  /// These two are for one thread.
  void clear();
  uint64_t clearings() const { return clearings_; }

 private:
  Limits limits_;
  mutable std::mutex mutex_;
  std::deque<std::pair<std::shared_ptr<const Record>, size_t>> records_;
  size_t bytes_ = 0;
  uint64_t added_ = 0;
  uint64_t clearings_ = 0;
};

}  // namespace mishap::traffic
