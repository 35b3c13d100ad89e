#include "base/buffer.hpp"

#include <bit>

#include "base/free_list.hpp"

namespace mishap {
namespace {

thread_local FreeList small_blocks;
thread_local FreeList large_blocks;

}  // namespace

void Buffer::make_room(size_t wanted) {
  const size_t held = size();
  const size_t needed = held + wanted;
  // Sliding is linear overall only while it frees at least as much as it moves.
  if (needed <= capacity_ && held <= begin_) {
    std::memmove(block_, block_ + begin_, held);
  } else {
    const size_t least = std::max(needed, 2 * held);
    const size_t capacity = least <= kSmallBlock ? kSmallBlock : std::max(kLargeBlock, std::bit_ceil(least));
    void* block = capacity == kSmallBlock   ? small_blocks.take(capacity)
                  : capacity == kLargeBlock ? large_blocks.take(capacity)
                                            : ::operator new(capacity);
    if (held != 0) std::memcpy(block, block_ + begin_, held);
    give_back();
    block_ = static_cast<char*>(block);
    capacity_ = capacity;
  }
  begin_ = 0;
  end_ = held;
}

void Buffer::give_back() {
  if (capacity_ == kSmallBlock) {
    small_blocks.give(block_, 1024);
  } else if (capacity_ == kLargeBlock) {
    large_blocks.give(block_, 128);
  } else {
    ::operator delete(block_);
  }
  block_ = nullptr;
  capacity_ = 0;
}

}  // namespace mishap
