#include "traffic/capture.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace mishap::traffic {

void Capture::add(std::shared_ptr<const Record> record) {
  const size_t bytes = record->memory();
  const std::scoped_lock lock(mutex_);
  records_.emplace_back(std::move(record), bytes);
  bytes_ += bytes;
  ++added_;
  for (; records_.size() > limits_.records || bytes_ > limits_.bytes; records_.pop_front())
    bytes_ -= records_.front().second;
}

Records Capture::since(uint64_t& cursor) const {
  const std::scoped_lock lock(mutex_);
  Records found(std::min<uint64_t>(records_.size(), added_ - std::min(cursor, added_)));
  for (size_t i = 0; i < found.size(); ++i) found[i] = records_[records_.size() - found.size() + i].first;
  cursor = added_;
  return found;
}

void Capture::clear() {
  std::unique_lock lock(mutex_);
  records_.clear();
  bytes_ = 0;
  ++clearings_;
  lock.unlock();
#ifdef __GLIBC__
  ::malloc_trim(0);  // Or the process would stay as large as the capture once was.
#endif
}

}  // namespace mishap::traffic
