#include "base/pool.hpp"

#include <array>

#include "base/free_list.hpp"

namespace mishap {
namespace {

constexpr size_t kGranule = 64;
constexpr size_t kSizeClasses = 64;
constexpr size_t kMostKept = 2048;

thread_local std::array<FreeList, kSizeClasses> lists;

size_t size_class(size_t size) { return (std::max<size_t>(size, 1) + kGranule - 1) / kGranule; }

}  // namespace

void* take_pooled(size_t size) {
  const size_t index = size_class(size);
  return index < kSizeClasses ? lists[index].take(index * kGranule) : ::operator new(size);
}

void give_pooled(void* block, size_t size) {
  if (const size_t index = size_class(size); index < kSizeClasses) {
    lists[index].give(block, kMostKept);
  } else {
    ::operator delete(block);
  }
}

}  // namespace mishap
