#include "async/task.hpp"

#include <array>

#include "base/free_list.hpp"

namespace mishap::async {
namespace {

constexpr size_t kGranule = 64;
constexpr size_t kSizeClasses = 64;
constexpr size_t kMostKept = 512;

thread_local std::array<FreeList, kSizeClasses> frames;

size_t size_class(size_t size) { return (size + kGranule - 1) / kGranule; }

}  // namespace

void* PooledFrame::operator new(size_t size) {  // NOLINT(misc-new-delete-overloads)
  const size_t index = size_class(size);
  return index < kSizeClasses ? frames[index].take(index * kGranule) : ::operator new(size);
}

void PooledFrame::operator delete(void* frame, size_t size) {
  if (const size_t index = size_class(size); index < kSizeClasses) {
    frames[index].give(frame, kMostKept);
  } else {
    ::operator delete(frame);
  }
}

}  // namespace mishap::async
