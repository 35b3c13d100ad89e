#pragma once

#include <list>
#include <vector>

#include "tcp/stage.hpp"

namespace mishap::tcp {

/// Chunks in order. It takes no memory while it is empty.
class ChunkQueue {
 public:
  ChunkQueue() = default;
  ChunkQueue(ChunkQueue&& other) noexcept { append(other); }
  ChunkQueue& operator=(ChunkQueue&& other) noexcept;
  ~ChunkQueue() { clear(); }

  bool empty() const { return chunks_.empty(); }
  const Chunk& front() const { return chunks_.front(); }
  void push(Chunk chunk);
  /// Up to `bytes` of the first chunk.
  Chunk take(size_t bytes = SIZE_MAX);
  /// Moves all of `later` to the back.
  void append(ChunkQueue& later);
  /// A deep queue may hold much more, within a limit that all of them share.
  bool has_room(bool deep) const;

 private:
  void clear();

  std::list<Chunk, PoolAllocator<Chunk>> chunks_;
  size_t weight_ = 0;
};

/// The faults on one direction of a connection, in order, with the data that waits at each. Stages come and go while
/// data flows, and none of it is lost or reordered.
class Chain {
 public:
  /// Whether data can bypass it.
  bool is_idle() const { return slots_.empty() && output_.empty(); }

  void add(Stage& stage) { slots_.push_back({.stage = &stage}); }
  void replace(const Stage& previous, Stage& next);
  /// What was waiting there moves on.
  void remove(const Stage& stage);

  bool has_room() const { return has_room_at(0); }
  void push(Chunk chunk) { queue_at(0).push(std::move(chunk)); }

  /// Moves data as far as it may go. Gives a Wait, until it is next worth calling; or CloseNow, or ResetNow.
  Step advance(Clock::time_point now);
  /// What has passed every stage.
  ChunkQueue& output() { return output_; }

 private:
  struct Slot {
    Stage* stage;
    ChunkQueue waiting;
  };

  ChunkQueue& queue_at(size_t position) { return position < slots_.size() ? slots_[position].waiting : output_; }
  bool has_room_at(size_t position) const;
  /// Runs one stage until it wants to wait, or to end the connection.
  Step run(size_t position, Clock::time_point now, bool& moved);

  std::vector<Slot> slots_;
  ChunkQueue output_;
};

}  // namespace mishap::tcp
