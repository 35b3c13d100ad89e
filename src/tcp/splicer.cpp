#include "tcp/splicer.hpp"

#include <fcntl.h>

#include <atomic>

namespace mishap::tcp {
namespace {

constexpr size_t kPipeSize = 1 * kMiB;
/// A user without privileges may have 64 MiB of pipes, and the command under test needs some.
constexpr int kMostPipes = 16;
/// Below this size a copy is cheaper. After so many such reads in a row, it gives up.
constexpr size_t kSmallRead = 8 * kKiB;
constexpr int kMostSmallReads = 8;

std::atomic<int> pipes_open = 0;

}  // namespace

struct Splicer::Pipe : Pinned {
  Pipe() { ++pipes_open; }
  ~Pipe() { --pipes_open; }
  Descriptor out;
  Descriptor in;
};

namespace {

/// A pipe is nearly always empty again at the end of a turn, so one serves the whole thread.
thread_local std::unique_ptr<Splicer::Pipe> spare_pipe;

#ifdef __linux__
std::unique_ptr<Splicer::Pipe> take_pipe() {
  if (spare_pipe) return std::move(spare_pipe);
  std::array<int, 2> ends{};
  if (pipes_open >= kMostPipes || ::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) != 0) return nullptr;
  auto pipe = std::make_unique<Splicer::Pipe>();
  pipe->out = Descriptor(ends[0]);
  pipe->in = Descriptor(ends[1]);
  ::fcntl(ends[0], F_SETPIPE_SZ, kPipeSize);
  return pipe;
}

ssize_t move_bytes(int from, int to, size_t most) {
  return ::splice(from, nullptr, to, nullptr, most, SPLICE_F_NONBLOCK);
}
#else
std::unique_ptr<Splicer::Pipe> take_pipe() { return nullptr; }
ssize_t move_bytes(int, int, size_t) { return -1; }
#endif

}  // namespace

std::unique_ptr<Splicer> Splicer::start(net::Connection& from, net::Connection& to, async::Job& when_done,
                                        uint64_t& moved) {
  spare_pipe = take_pipe();
  return spare_pipe ? std::make_unique<Splicer>(from, to, when_done, moved) : nullptr;
}

Splicer::Splicer(net::Connection& from, net::Connection& to, async::Job& when_done, uint64_t& moved)
    : from_(from),
      to_(to),
      when_done_(when_done),
      moved_(moved),
      readable_(async::Watch::For::Reading, from.socket(), [this](bool) { fill(); }),
      writable_(async::Watch::For::Writing, to.socket(), [this](bool) { drain(); }) {
  readable_.enable();
  from.stop_reading();
}

Splicer::~Splicer() = default;

void Splicer::stop() {
  stopping_ = true;
  readable_.disable();
}

void Splicer::fill() {
  pipe_ = take_pipe();
  const ssize_t count = pipe_ ? move_bytes(from_.socket(), pipe_->in.get(), kPipeSize) : 0;
  // The connection finds an end for itself, but the kernel reports a reset only once.
  if (count < 0 && errno != EAGAIN && errno != EINTR) from_.break_output(ECONNRESET);
  in_pipe_ = static_cast<size_t>(std::max<ssize_t>(count, 0));
  moved_ += in_pipe_;
  small_reads_ = in_pipe_ < kSmallRead ? small_reads_ + 1 : 0;
  if (count <= 0 || small_reads_ > kMostSmallReads) stop();
  drain();
}

void Splicer::drain() {
  const ssize_t count = in_pipe_ == 0 ? 0 : move_bytes(pipe_->out.get(), to_.socket(), in_pipe_);
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    to_.break_output(errno);
    pipe_.reset();
    in_pipe_ = 0;
    stop();
  }
  in_pipe_ -= static_cast<size_t>(std::max<ssize_t>(count, 0));
  if (in_pipe_ != 0) {
    readable_.disable();
    writable_.enable();
    return;
  }
  writable_.disable();
  if (pipe_) spare_pipe = std::move(pipe_);
  if (stopping_) {
    async::Loop::current().ready().push(when_done_);
  } else {
    readable_.enable();
  }
}

}  // namespace mishap::tcp
