#pragma once

#include <atomic>
#include <utility>

#include "base/handle.hpp"

namespace mishap {

/// A number of bytes that threads share out through reservations.
class Budget : Pinned {
 public:
  constexpr explicit Budget(size_t bytes) : left_(bytes) {}

 private:
  friend class Reservation;
  std::atomic<size_t> left_;
};

class Reservation {
 public:
  explicit Reservation(Budget& budget) : budget_(&budget) {}
  Reservation(Reservation&& other) noexcept : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation() { release(); }

  /// False, and nothing changes, if the budget has too little left.
  bool grow(size_t bytes) {
    size_t left = budget_->left_.load(std::memory_order_relaxed);
    do {
      if (left < bytes) return false;
    } while (!budget_->left_.compare_exchange_weak(left, left - bytes, std::memory_order_relaxed));
    bytes_ += bytes;
    return true;
  }

  void release() {
    if (bytes_ != 0) budget_->left_.fetch_add(std::exchange(bytes_, 0), std::memory_order_relaxed);
  }

 private:
  Budget* budget_;
  size_t bytes_ = 0;
};

}  // namespace mishap
