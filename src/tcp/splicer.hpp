#pragma once

#include "net/connection.hpp"

namespace mishap::tcp {

/// Moves a busy stream from one socket to another inside the kernel. It has a pipe only while there is data in it.
class Splicer : Pinned {
 public:
  /// Null where the system cannot splice. Neither connection may have TLS, or anything queued on this way. It reads in
  /// `from`'s place, and has the loop run `when_done`.
  static std::unique_ptr<Splicer> start(net::Connection& from, net::Connection& to, async::Job& when_done,
                                        uint64_t& moved);
  Splicer(net::Connection& from, net::Connection& to, async::Job& when_done, uint64_t& moved);
  ~Splicer();

  /// Takes no more from the source. It is done once what it has taken is delivered.
  void stop();
  /// The stream has ended, failed, grown quiet or been stopped, and is the connections' again.
  bool done() const { return stopping_ && in_pipe_ == 0; }
  /// The receiver is not taking what is there for it.
  bool is_blocked() const { return in_pipe_ != 0; }

  struct Pipe;

 private:
  void fill();
  void drain();

  net::Connection& from_;
  net::Connection& to_;
  async::Job& when_done_;
  uint64_t& moved_;
  async::Watch readable_;
  async::Watch writable_;
  std::unique_ptr<Pipe> pipe_;
  size_t in_pipe_ = 0;
  int small_reads_ = 0;
  bool stopping_ = false;
};

}  // namespace mishap::tcp
