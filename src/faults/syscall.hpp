#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace mishap::faults {

/// What a system call does. Runtimes reach each by several calls: Node and Go read their sockets with `read`.
enum class Call : uint8_t {
  SocketRead,
  SocketWrite,
  Connect,
  Accept,
  Socket,
  Open,
  FileRead,
  FileWrite,
  Fsync,
  Rename
};
constexpr auto kCallNames = std::to_array<std::string_view>(
    {"recvmsg", "sendmsg", "connect", "accept", "socket", "openat", "read", "write", "fsync", "rename"});

/// A set of them.
using Calls = uint32_t;
template <class... Each>
constexpr Calls calls(Each... each) {
  return ((1U << static_cast<unsigned>(each)) | ...);
}
constexpr Calls kWithDestination = calls(Call::SocketRead, Call::SocketWrite, Call::Connect, Call::Accept);
constexpr Calls kWithPath = calls(Call::Open, Call::FileRead, Call::FileWrite, Call::Fsync, Call::Rename);
constexpr Calls kTransfers = calls(Call::SocketRead, Call::SocketWrite, Call::FileRead, Call::FileWrite);

constexpr std::string_view name_of(Call call) { return kCallNames.at(static_cast<size_t>(call)); }

/// The call fails with this error.
struct Errno {
  int code = 0;
  std::string_view name;
};

std::span<const Errno> known_errors();

}  // namespace mishap::faults
