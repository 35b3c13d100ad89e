#pragma once

#include <memory>
#include <string_view>

#include "async/loop.hpp"
#include "base/buffer.hpp"
#include "base/error.hpp"
#include "net/tls_session.hpp"

namespace mishap::net {

/// A peer that takes nothing of what is waiting for it for this long is cut off.
constexpr Duration kStallLimit = 120s;

/// A TCP connection, with or without TLS. It reads a little ahead by itself and writes in the background, so no call
/// blocks, and a coroutine that uses it can be cancelled at any await without losing a byte.
class Connection final : async::Job {
 public:
  /// How the peer stopped sending.
  enum class End : uint8_t {
    NotYet,
    /// A FIN, or with TLS close_notify.
    Orderly,
    /// With TLS, a FIN without close_notify.
    Ragged,
    Reset,
  };

  explicit Connection(Descriptor socket, Duration stall_limit = kStallLimit);
  int socket() const { return socket_.get(); }

  /// What has arrived. The view is good until the caller next waits, even after consume().
  std::string_view input() const { return input_.view(); }
  void consume(size_t count) {
    input_.consume(count);
    if (paused_) read_ahead();
  }
  /// Says nothing about input(), which may still hold what came before the end.
  End end() const { return end_; }
  /// Waits for more input or its end. Do not call it after the end.
  async::Wait more_input();
  /// Waits for anything to change. Reads ahead only while input() is short, so the end may go unseen behind it.
  async::Wait change();
  /// Waits until the peer has stopped sending or can take no more, as far as change() can see.
  Task<> ended();
  /// Reads on, as change() does, without waiting.
  void keep_reading();
  /// Leaves what arrives in the socket, until keep_reading() or a wait for input.
  void stop_reading() {
    readable_->disable();
    paused_ = false;
  }
  /// Has the loop run `job` after every change, of input or of output. Null stops that.
  void observe(async::Job* job) { observer_ = job; }
  /// Hands back buffers that are empty. Views of the input are then invalid.
  void rest() { input_.release(); }

  /// Sends the bytes: a large piece at once, small ones together at the end of the loop's turn.
  void write(std::string_view bytes);
  /// Like write(), but never waits for the end of the turn.
  void write_now(std::string_view bytes);
  /// Like write(), but always waits for the end of the turn.
  void queue(std::initializer_list<std::string_view> parts);
  size_t unsent() const { return wire_.size() + unencrypted_.size(); }
  /// Whether a writer should wait for drained().
  bool congested() const { return unsent() >= kCongestion; }
  /// Waits until there is room for more. False if nothing can be sent any more.
  Task<bool> drained();
  bool broken() const { return broken_; }
  /// Is for whoever has used the socket directly, and met an error.
  void break_output(int error);
  /// Nothing lets a peer stall for as long as it likes.
  void limit_stalls(std::optional<Duration> limit);

  /// Carries on over another socket, which must lead to the same peer, and gives up its own.
  Descriptor exchange_socket(Descriptor other);

  /// Ends the sending side after what is queued. A ragged ending leaves out TLS's close_notify.
  void end_output(bool ragged = false);
  /// Ends the sending side, then discards input until the peer closes too, so that no reset destroys what was sent.
  Task<> close(bool ragged = false);
  /// Delivers what is queued, and makes the destructor send a reset.
  Task<> reset();
  /// Gives up at once: whoever waits is told of a reset, and the destructor sends one.
  void sever();

  /// Runs the handshake. What input() holds counts as its first bytes.
  Task<Result<void>> secure(std::unique_ptr<TlsSession> session);
  const TlsSession* tls() const { return tls_.get(); }

  /// A count of the bytes written so far, for closed_before().
  uint64_t position() const { return sent_ + wire_.size(); }
  /// Whether the peer is known to have closed before any byte after `position` reached it.
  bool closed_before(uint64_t position) const;

 private:
  static constexpr size_t kCongestion = 64 * kKiB;
  static constexpr size_t kReadAhead = 32 * kKiB;

  void run() override { flush(); }
  void flush_later();
  void read_ahead();
  void on_readable();
  void decrypt(std::string_view cipher);
  void end_input(End how);
  void on_writable(bool stalled);
  /// Sends what is queued and then `more`, and queues whatever the kernel does not take.
  void flush(std::string_view more = {});
  void announce(async::Signal& change);
  void watch_input();
  Task<> flushed();
  Task<> discard_input();

  Descriptor socket_;
  std::unique_ptr<TlsSession> tls_;
  std::optional<async::Watch> readable_;
  /// Made on first need: most connections never fill the kernel's buffer.
  std::unique_ptr<async::Watch> writable_;
  async::Signal input_changed_;
  async::Signal output_changed_;
  Buffer input_;
  Buffer unencrypted_;
  Buffer wire_;
  async::Job* observer_ = nullptr;
  std::optional<Duration> stall_limit_;
  uint64_t sent_ = 0;
  End end_ = End::NotYet;
  enum class Output : uint8_t { Open, Ending, Ended } output_ = Output::Open;
  bool input_wanted_ = false;
  /// Reading has stopped only because input() is long.
  bool paused_ = false;
  bool broken_ = false;
  bool reset_seen_ = false;
};

}  // namespace mishap::net
