#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "base/handle.hpp"
#include "base/units.hpp"

namespace mishap {

/// A queue of contiguous bytes. Its memory is borrowed from the thread's pool on first use and handed back by
/// release(), so that an idle connection holds none.
class Buffer : Pinned {
 public:
  static constexpr size_t kSmallBlock = 4 * kKiB;
  static constexpr size_t kLargeBlock = 256 * kKiB;

  Buffer() = default;
  ~Buffer() { give_back(); }

  std::string_view view() const { return {block_ + begin_, end_ - begin_}; }
  size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  /// Room for at least `wanted` more bytes; commit() says how many were written. May move the content.
  std::span<char> space(size_t wanted) {
    if (capacity_ - end_ < wanted) make_room(wanted);
    return {block_ + end_, capacity_ - end_};
  }
  void commit(size_t count) { end_ += count; }
  void append(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(space(bytes.size()).data(), bytes.data(), bytes.size());
    commit(bytes.size());
  }

  /// Consumed bytes stay readable through earlier views until the buffer is next written to or released.
  void consume(size_t count) {
    begin_ += count;
    if (empty()) clear();
  }
  void clear() { begin_ = end_ = 0; }

  /// Hands the memory back, unless it holds something.
  void release() {
    if (block_ != nullptr && empty()) give_back();
  }

 private:
  void make_room(size_t wanted);
  void give_back();

  char* block_ = nullptr;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace mishap
