#include "net/socket.hpp"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#ifdef __linux__
#include <linux/filter.h>
#endif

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

std::expected<Descriptor, int> bind_to(const Address& address) {
  Descriptor socket = open_socket(address.family());
  if (socket) switch_on(socket.get(), SOL_SOCKET, SO_REUSEADDR);
  if (socket && ::bind(socket.get(), address.data(), address.size()) == 0) return socket;
  return std::unexpected(errno);
}

std::expected<Descriptor, int> start_listening(Descriptor socket) {
  if (::listen(socket.get(), kBacklog) == 0) return socket;
  return std::unexpected(errno);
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
  // On loopback the handshake is over already, and asking costs less than waiting.
  if (error == EINPROGRESS && address.is_loopback() && Address::peer_of(socket.get())) error = 0;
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

std::expected<Descriptor, int> listen_on(const Address& address) {
  auto socket = bind_to(address);
  return socket ? start_listening(std::move(*socket)) : std::move(socket);
}

#ifdef __linux__
Descriptor reserve_port(const Address& address) { return bind_to(address).value_or(Descriptor()); }

std::expected<Descriptor, int> deafen_port(const Address& address) {
  auto socket = bind_to(address);
  sock_filter drop_all = BPF_STMT(BPF_RET | BPF_K, 0);
  const sock_fprog filter{.len = 1, .filter = &drop_all};
  if (socket && ::setsockopt(socket->get(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) != 0)
    return std::unexpected(errno);
  return socket ? start_listening(std::move(*socket)) : std::move(socket);
}
#else
// The BSDs ignore a SYN for a port that is bound and does not listen.
Descriptor reserve_port(const Address&) { return {}; }
std::expected<Descriptor, int> deafen_port(const Address& address) { return bind_to(address); }
#endif

Result<std::pair<Descriptor, Descriptor>> connected_pair() {
  const auto listener = listen_on(Address::loopback(AF_INET, 0));
  if (!listener) return fail(errno_text(listener.error()));
  const Address address = *Address::local_of(listener->get());
  Descriptor near = open_socket(AF_INET);
  if (!near || (::connect(near.get(), address.data(), address.size()) != 0 && errno != EINPROGRESS))
    return fail(errno_text(errno));
  // On loopback the handshake is over when connect() returns, or a moment later.
  constexpr int kPatienceMs = 1000;
  pollfd knock{.fd = listener->get(), .events = POLLIN};
  ::poll(&knock, 1, kPatienceMs);
  Descriptor far = accept_from(listener->get());
  if (!far) return fail(errno_text(errno));
  if (Address::peer_of(far.get()) != Address::local_of(near.get())) return fail("another process connected first");
  return std::pair{std::move(near), std::move(far)};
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
