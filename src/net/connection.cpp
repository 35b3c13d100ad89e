#include "net/connection.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>

#include "net/socket.hpp"

namespace mishap::net {
namespace {

/// From this size on, a write of its own costs less than a copy.
constexpr size_t kLargeWrite = 16 * kKiB;
/// Leaves room in a block for TLS's overhead and for a little that was left over.
constexpr size_t kReadSize = Buffer::kLargeBlock - (32 * kKiB);
constexpr Duration kLinger = 5s;

#ifdef MSG_NOSIGNAL
constexpr int kSendFlags = MSG_NOSIGNAL;
#else
constexpr int kSendFlags = 0;
#endif

#if defined(__linux__) && !defined(MISHAP_SANITIZED)
// glibc's own make each call a cancellation point, which costs 3% of a small request.
ssize_t receive(int socket, char* bytes, size_t size) {
  return ::syscall(SYS_recvfrom, socket, bytes, size, 0, nullptr, nullptr);
}
ssize_t send_one(int socket, std::string_view bytes) {
  return ::syscall(SYS_sendto, socket, bytes.data(), bytes.size(), kSendFlags, nullptr, 0);
}
#else
ssize_t receive(int socket, char* bytes, size_t size) { return ::recv(socket, bytes, size, 0); }
ssize_t send_one(int socket, std::string_view bytes) { return ::send(socket, bytes.data(), bytes.size(), kSendFlags); }
#endif

ssize_t send_both(int socket, std::string_view first, std::string_view second) {
  if (first.empty()) std::swap(first, second);
  if (second.empty()) return send_one(socket, first);
  std::array<iovec, 2> parts{{{.iov_base = const_cast<char*>(first.data()), .iov_len = first.size()},
                              {.iov_base = const_cast<char*>(second.data()), .iov_len = second.size()}}};
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  return ::sendmsg(socket, &message, kSendFlags);
}

}  // namespace

Connection::Connection(Descriptor socket, Duration stall_limit)
    : socket_(std::move(socket)), stall_limit_(stall_limit) {
  watch_input();
}

void Connection::watch_input() {
  readable_.emplace(async::Watch::For::Reading, socket(), [this](bool) { on_readable(); });
  keep_reading();
}

Descriptor Connection::exchange_socket(Descriptor other) {
  readable_.reset();
  writable_.reset();
  std::swap(socket_, other);
  watch_input();
  if (output_ == Output::Ended) output_ = Output::Ending;
  flush_later();
  return other;
}

void Connection::announce(async::Signal& change) {
  change.notify();
  if (observer_ != nullptr) async::Loop::current().ready().push(*observer_);
}

async::Wait Connection::more_input() {
  input_wanted_ = true;
  return change();
}

void Connection::keep_reading() {
  rest();
  read_ahead();
}

void Connection::read_ahead() {
  if (end_ != End::NotYet || (!input_wanted_ && input_.size() >= kReadAhead)) return;
  readable_->enable();
  paused_ = false;
}

async::Wait Connection::change() {
  keep_reading();
  return input_changed_.wait();
}

Task<> Connection::ended() {
  while (end_ == End::NotYet && !broken_) co_await change();
}

void Connection::on_readable() {
  if (!std::exchange(input_wanted_, false) && input_.size() >= kReadAhead) {
    readable_->disable();
    paused_ = true;
    return;
  }
  Buffer cipher;
  Buffer& target = tls_ ? cipher : input_;
  const ssize_t count = receive(socket(), target.space(kReadSize).data(), kReadSize);
  if (count > 0) {
    target.commit(static_cast<size_t>(count));
    if (tls_) decrypt(cipher.view());
  } else if (count == 0 && !reset_seen_) {
    end_input(tls_ ? End::Ragged : End::Orderly);
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    break_output(ECONNRESET);
    end_input(End::Reset);
  }
  rest();
  announce(input_changed_);
}

void Connection::decrypt(std::string_view cipher) {
  tls_->receive(cipher, input_, wire_);
  if (tls_->state() == TlsSession::State::Closed) end_input(End::Orderly);
  if (tls_->state() == TlsSession::State::Failed) end_input(End::Reset);
  if (!wire_.empty()) flush();
}

void Connection::end_input(End how) {
  end_ = how;
  readable_->disable();
}

void Connection::write(std::string_view bytes) {
  if (bytes.size() < kLargeWrite) {
    queue({bytes});
  } else {
    write_now(bytes);
  }
}

void Connection::write_now(std::string_view bytes) {
  if (!broken_ && output_ == Output::Open) flush(bytes);
}

void Connection::queue(std::initializer_list<std::string_view> parts) {
  if (broken_ || output_ != Output::Open) return;
  Buffer& buffer = tls_ ? unencrypted_ : wire_;
  for (const std::string_view part : parts) buffer.append(part);
  flush_later();
}

void Connection::flush_later() {
  if (!linked()) async::Loop::current().end_of_turn().push(*this);
}

void Connection::flush(std::string_view more) {
  unlink();
  if (tls_) {
    tls_->send(unencrypted_.view(), wire_);
    tls_->send(std::exchange(more, {}), wire_);
    unencrypted_.clear();
    unencrypted_.release();
  }
  const bool blocked = writable_ && writable_->enabled();
  if (!blocked && !broken_ && wire_.size() + more.size() != 0) {
    const ssize_t result = send_both(socket(), wire_.view(), more);
    if (result < 0 && errno != EAGAIN && errno != EINTR) break_output(errno);
    const auto count = static_cast<size_t>(std::max<ssize_t>(result, 0));
    const size_t from_queue = std::min(count, wire_.size());
    sent_ += count;
    wire_.consume(from_queue);
    more.remove_prefix(count - from_queue);
  }
  wire_.append(more);
  if (broken_) wire_.clear();
  if (!wire_.empty()) {
    if (!writable_) {
      writable_ = std::make_unique<async::Watch>(async::Watch::For::Writing, socket(),
                                                 [this](bool stalled) { on_writable(stalled); });
    }
    writable_->enable(stall_limit_);
    return;
  }
  wire_.release();
  if (output_ == Output::Ending) {
    output_ = Output::Ended;
    ::shutdown(socket(), SHUT_WR);
  }
  announce(output_changed_);
}

void Connection::on_writable(bool stalled) {
  writable_->disable();
  if (stalled) sever();
  flush();
}

void Connection::limit_stalls(std::optional<Duration> limit) {
  stall_limit_ = limit;
  if (!writable_ || !writable_->enabled()) return;
  writable_->disable();
  writable_->enable(limit);
}

void Connection::sever() {
  reset_on_close(socket());
  break_output(ECONNRESET);
  end_input(End::Reset);
}

void Connection::break_output(int error) {
  // The kernel reports a reset once. If a write has had it, a read sees only an ordinary end.
  reset_seen_ = reset_seen_ || error == ECONNRESET;
  broken_ = true;
  announce(input_changed_);
  announce(output_changed_);
}

Task<bool> Connection::drained() {
  while (congested() && !broken_) co_await output_changed_.wait();
  co_return !broken_;
}

Task<> Connection::flushed() {
  flush();
  while (unsent() != 0 && !broken_) co_await output_changed_.wait();
}

void Connection::end_output(bool ragged) {
  if (output_ != Output::Open) return;
  if (tls_ && !ragged) {
    tls_->send(unencrypted_.view(), wire_);
    unencrypted_.clear();
    tls_->send_close_notify(wire_);
  }
  output_ = Output::Ending;
  flush_later();
}

Task<> Connection::close(bool ragged) {
  // A peer that has closed and is owed nothing needs no more than the destructor gives.
  if (end_ != End::NotYet && unsent() == 0 && (!tls_ || end_ != End::Orderly)) co_return;
  end_output(ragged);
  Task<> discarding = discard_input();
  discarding.start();
  co_await flushed();
  co_await async::within(kLinger, std::move(discarding));
}

Task<> Connection::discard_input() {
  while (end_ == End::NotYet) {
    input_.clear();
    co_await more_input();
  }
}

Task<> Connection::reset() {
  reset_on_close(socket());
  co_await flushed();
  // A reset discards what the kernel has not delivered, and there is no event for delivery.
  const auto deadline = Clock::now() + kLinger;
  while (!broken_ && unacknowledged_bytes(socket()).value_or(0) != 0 && Clock::now() < deadline)
    co_await async::sleep(2ms);
}

Task<Result<void>> Connection::secure(std::unique_ptr<TlsSession> session) {
  tls_ = std::move(session);
  {
    const std::string early(input_.view());
    input_.clear();
    decrypt(early);
  }
  while (tls_->state() == TlsSession::State::Handshaking && end_ == End::NotYet) co_await more_input();
  if (tls_->state() == TlsSession::State::Failed) co_return fail(tls_->error());
  if (tls_->state() == TlsSession::State::Handshaking) co_return fail("the connection closed during the TLS handshake");
  co_return Result<void>();
}

bool Connection::closed_before(uint64_t position) const {
  // A FIN acknowledges all that its sender had received. A reset proves nothing.
  if (end_ != End::Orderly && end_ != End::Ragged) return false;
  const auto unacknowledged = unacknowledged_bytes(socket());
  return unacknowledged && sent_ <= position + *unacknowledged;
}

}  // namespace mishap::net
