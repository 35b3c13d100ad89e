#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "base/handle.hpp"

namespace mishap {

/// Keeps freed blocks of one size for reuse. The last one in is the first out, since it is still in the cache.
class FreeList : Pinned {
 public:
  constexpr FreeList() = default;
  ~FreeList() {
    while (first_ != nullptr) ::operator delete(std::exchange(first_, first_->next));
    count_ = SIZE_MAX;  // Statics are destroyed after the main thread's lists, and may still give blocks back.
  }

  void* take(size_t size) {
    if (first_ == nullptr) return ::operator new(size);
    --count_;
    void* block = std::exchange(first_, first_->next);
    __builtin_prefetch(first_);
    return block;
  }

  void give(void* block, size_t most_kept) {
    if (kRecycle && count_ < most_kept) {
      first_ = new (block) Node{first_};
      ++count_;
    } else {
      ::operator delete(block);
    }
  }

 private:
#ifdef MISHAP_SANITIZED
  static constexpr bool kRecycle = false;  // Reuse would hide a use after free.
#else
  static constexpr bool kRecycle = true;
#endif
  struct Node {
    Node* next;
  };
  Node* first_ = nullptr;
  size_t count_ = 0;
};

}  // namespace mishap
