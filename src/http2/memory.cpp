#include "http2/memory.hpp"

#include <algorithm>
#include <cstring>

#include "base/pool.hpp"

namespace mishap::http2 {
namespace {

/// Goes in front of each block, because free() is not told the size.
struct alignas(std::max_align_t) Prefix {
  size_t size;
};

Prefix* prefix_of(void* block) { return static_cast<Prefix*>(block) - 1; }

void* allocate(size_t size, void*) noexcept { return new (take_pooled(sizeof(Prefix) + size)) Prefix{size} + 1; }

void release(void* block, void*) noexcept {
  if (block != nullptr) give_pooled(prefix_of(block), sizeof(Prefix) + prefix_of(block)->size);
}

void* allocate_zeroed(size_t count, size_t size, void*) noexcept {
  return std::memset(allocate(count * size, nullptr), 0, count * size);
}

void* reallocate(void* block, size_t size, void*) noexcept {
  void* moved = allocate(size, nullptr);
  if (block != nullptr) std::memcpy(moved, block, std::min(size, prefix_of(block)->size));
  release(block, nullptr);
  return moved;
}

}  // namespace

nghttp2_mem pooled_memory() {
  return {.malloc = allocate, .free = release, .calloc = allocate_zeroed, .realloc = reallocate};
}

}  // namespace mishap::http2
