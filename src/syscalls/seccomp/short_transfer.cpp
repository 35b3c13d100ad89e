#include "syscalls/seccomp/short_transfer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace mishap::syscalls {
namespace {

using faults::Call;
using Data = Syscall::Data;

constexpr size_t kMostAtOnce = 4 * kMiB;
constexpr size_t kMostBuffers = 1024;

uint64_t flags_of(const TrappedCall& call) {
  return call.syscall().flags < 0 ? 0 : static_cast<uint32_t>(call.argument(call.syscall().flags));
}

/// -1 for the descriptor's own position.
off_t offset_of(const TrappedCall& call) {
  return call.syscall().offset < 0 ? -1 : static_cast<off_t>(call.argument(call.syscall().offset));
}

/// Empty unless it is a plain transfer, with no flag that changes its meaning.
std::vector<iovec> buffers_of(TrappedCall& call) {
  const uint64_t harmless = call.syscall().offset < 0 ? MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE | MSG_CMSG_CLOEXEC : 0;
  if (call.syscall().data == Data::Elsewhere || call.is_datagram() || (flags_of(call) & ~harmless) != 0) return {};
  uint64_t address = call.argument(1);
  size_t count = call.argument(2);
  if (call.syscall().data == Data::Flat) return {TrappedCall::place(address, count)};
  if (call.syscall().data == Data::Message) {
    const msghdr message = call.read<msghdr>(address).value_or(msghdr{});
    address = std::bit_cast<uint64_t>(message.msg_iov);
    count = message.msg_iovlen;
  }
  std::vector<iovec> buffers(count <= kMostBuffers ? count : 0);
  if (!call.read(address, {reinterpret_cast<char*>(buffers.data()), buffers.size() * sizeof(iovec)})) return {};
  return buffers;
}

uint64_t readable_bytes(TrappedCall& call) {
  if (call.kind() == Call::SocketRead) {
    int count = 0;
    ::ioctl(call.descriptor(), FIONREAD, &count);
    return static_cast<uint64_t>(count);
  }
  struct stat status{};
  ::fstat(call.descriptor(), &status);
  const off_t position = offset_of(call) >= 0 ? offset_of(call) : ::lseek(call.descriptor(), 0, SEEK_CUR);
  return static_cast<uint64_t>(std::max<off_t>(status.st_size - position, 0));
}

/// A stream has no sender's address and no control data, and the kernel says so.
void clear_extras(TrappedCall& call) {
  if (call.syscall().number == SYS_recvfrom && call.argument(4) != 0) call.write_value(call.argument(5), socklen_t{0});
  if (auto message = call.syscall().number == SYS_recvmsg ? call.read<msghdr>(call.argument(1)) : std::nullopt) {
    message->msg_namelen = 0;
    message->msg_controllen = 0;
    message->msg_flags = 0;
    call.write_value(call.argument(1), *message);
  }
}

/// Each gives how many bytes it has moved, or nothing if the kernel had better have the call after all.
std::optional<size_t> read_part(TrappedCall& call, std::span<const iovec> buffers, std::string& bytes) {
  // Data that is read cannot be put back, so this makes sure first that it has somewhere to go.
  if (!call.read(buffers, bytes) || !call.write(buffers, bytes)) return std::nullopt;
  const iovec own{.iov_base = bytes.data(), .iov_len = bytes.size()};
  const ssize_t count = call.kind() == Call::SocketRead
                            ? ::recv(call.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT)
                            : ::preadv2(call.descriptor(), &own, 1, offset_of(call), 0);
  if (count <= 0) return std::nullopt;
  call.write(buffers, std::string_view(bytes).substr(0, static_cast<size_t>(count)));
  clear_extras(call);
  return count;
}

std::optional<size_t> write_part(TrappedCall& call, std::span<const iovec> buffers, std::string& bytes) {
  if (!call.read(buffers, bytes) || !call.is_waiting()) return std::nullopt;
  const iovec own{.iov_base = bytes.data(), .iov_len = bytes.size()};
  const ssize_t count = call.kind() == Call::SocketWrite
                            ? ::send(call.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                            : ::pwritev2(call.descriptor(), &own, 1, offset_of(call), 0);
  return count > 0 ? std::optional<size_t>(count) : std::nullopt;
}

}  // namespace

bool would_wait(TrappedCall& call) {
  pollfd readable{.fd = call.descriptor(), .events = POLLIN};
  return call.kind() == Call::SocketRead && (flags_of(call) & MSG_DONTWAIT) == 0 &&
         (::fcntl(call.descriptor(), F_GETFL) & O_NONBLOCK) == 0 && ::poll(&readable, 1, 0) == 0;
}

void transfer_part(TrappedCall& call, const faults::Portion& portion, traffic::Firing& firing) {
  const bool reads = call.kind() == Call::SocketRead || call.kind() == Call::FileRead;
  const std::vector<iovec> buffers = buffers_of(call);
  uint64_t possible = 0;
  for (const iovec& buffer : buffers) possible += std::min<uint64_t>(buffer.iov_len, INT32_MAX);
  if (reads) possible = std::min(possible, readable_bytes(call));
  const size_t size = std::clamp<uint64_t>(portion.of(possible), 1, kMostAtOnce);
  if (size >= possible)
    return firing.let_through(buffers.empty() ? "it is not a plain read or write" : "there was too little to shorten");

  std::string bytes(size, '\0');
  const std::optional<size_t> moved = reads ? read_part(call, buffers, bytes) : write_part(call, buffers, bytes);
  if (!moved) return firing.let_through("it could not have moved any data");
  firing.fire(fmt::format("Shortened to {} of {}", format_size(*moved), format_size(possible)));
  call.answer(static_cast<int64_t>(*moved));
}

}  // namespace mishap::syscalls
