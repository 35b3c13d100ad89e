#pragma once

#include <string>
#include <vector>

namespace mishap {

// Memory for the small things that each request makes and drops. With hundreds of requests in flight they overflow
// malloc's own thread cache, which holds seven of each size.

void* take_pooled(size_t size);
/// Any thread may give back what another took.
void give_pooled(void* block, size_t size);

/// A base that puts a class's objects, or a promise's coroutine frames, in the pool.
struct Pooled {
  static void* operator new(size_t size) { return take_pooled(size); }
  static void operator delete(void* block, size_t size) { give_pooled(block, size); }
};

template <class T>
struct PoolAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  PoolAllocator() = default;
  template <class U>
  PoolAllocator(const PoolAllocator<U>&) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may well be a pointer.
  T* allocate(size_t count) { return static_cast<T*>(take_pooled(count * sizeof(T))); }
  void deallocate(T* block, size_t count) { give_pooled(static_cast<void*>(block), count * sizeof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)
  bool operator==(const PoolAllocator&) const = default;
};

template <class T>
using PooledVector = std::vector<T, PoolAllocator<T>>;
using PooledString = std::basic_string<char, std::char_traits<char>, PoolAllocator<char>>;

}  // namespace mishap
