#include "net/socket.hpp"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "async/loop.hpp"
#include "async/task_group.hpp"

namespace mishap::net {
namespace {

constexpr Duration kHeadStart = 250ms;  // RFC 8305.
constexpr int kBacklog = 65535;

void switch_on(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

#ifdef __linux__
Descriptor new_socket(int family) {
  return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}
#else
Descriptor prepared(int fd) {
  if (fd >= 0) {
    ::fcntl(fd, F_SETFD, FD_CLOEXEC);
    ::fcntl(fd, F_SETFL, O_NONBLOCK);
    switch_on(fd, IPPROTO_TCP, TCP_NODELAY);
  }
  return Descriptor(fd);
}
Descriptor new_socket(int family) { return prepared(::socket(family, SOCK_STREAM, 0)); }
#endif

Descriptor open_socket(int family) {
  Descriptor socket = new_socket(family);
  if (socket) switch_on(socket.get(), IPPROTO_TCP, TCP_NODELAY);
  return socket;
}

struct Attempts {
  Descriptor winner;
  int first_error = 0;
  size_t running = 0;
  async::Signal changed;

  Task<> one_ends() { co_await changed.wait(); }
};

Task<> attempt(Address address, Attempts& attempts) {
  Descriptor socket = open_socket(address.family());
  int error = socket && ::connect(socket.get(), address.data(), address.size()) == 0 ? 0 : errno;
  if (error == EINPROGRESS) {
    async::Signal settled;
    async::Watch writable(async::Watch::For::Writing, socket.get(), [&](bool) { settled.notify(); });
    writable.enable();
    co_await settled.wait();
    socklen_t size = sizeof error;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  if (error == 0) attempts.winner = std::move(socket);
  if (attempts.first_error == 0) attempts.first_error = error;
  --attempts.running;
  attempts.changed.notify();
}

}  // namespace

Result<Descriptor> listen_on(const Address& address) {
  Descriptor socket = open_socket(address.family());
  if (socket) switch_on(socket.get(), SOL_SOCKET, SO_REUSEADDR);
  if (socket && ::bind(socket.get(), address.data(), address.size()) == 0 && ::listen(socket.get(), kBacklog) == 0) {
    return socket;
  }
  const int error = errno;
  return fail("cannot listen on " + address.to_string() + ": " + errno_text(error));
}

Descriptor accept_from(int listener) {
#ifdef __linux__
  return Descriptor(::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));  // Inherits TCP_NODELAY.
#else
  return prepared(::accept(listener, nullptr, nullptr));
#endif
}

Task<Result<Descriptor>> connect_to(std::vector<Address> addresses) {
  Attempts attempts;
  async::TaskGroup group;
  for (auto next = addresses.begin(); !attempts.winner;) {
    if (next != addresses.end()) {
      ++attempts.running;
      group.spawn(attempt(*next++, attempts));
    } else if (attempts.running == 0) {
      co_return fail(errno_text(attempts.first_error));
    }
    co_await async::within(kHeadStart, attempts.one_ends());
  }
  co_return std::move(attempts.winner);
}

void reset_on_close(int socket) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

std::optional<size_t> unacknowledged_bytes([[maybe_unused]] int socket) {
#ifdef __linux__
  int count = 0;
  if (::ioctl(socket, TIOCOUTQ, &count) == 0) return count;
#endif
  return std::nullopt;
}

}  // namespace mishap::net
