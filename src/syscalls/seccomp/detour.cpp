#include "syscalls/seccomp/detour.hpp"

#include "syscalls/policy.hpp"
#include "syscalls/seccomp/trapped_call.hpp"

namespace mishap::syscalls {
namespace {

int option_of(int socket, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  ::getsockopt(socket, level, name, &value, &size);
  return value;
}

/// As a system call's result.
int connect_to(int socket, const net::Address& address) {
  return ::connect(socket, address.data(), address.size()) == 0 ? 0 : -errno;
}

}  // namespace

void Detour::connect(TrappedCall& call, net::AddressBook& book) const {
  if (call.kind() != faults::Call::Connect || !call.destination()) return;
  const net::Address destination = *call.destination();
  const int socket = call.descriptor();
  if (option_of(socket, SOL_SOCKET, SO_DOMAIN) != destination.family()) return;
  const bool v6 = destination.family() == AF_INET6;
  if (call.is_datagram()) {
    if (name_server && destination.port() == kDnsPort)
      call.answer(connect_to(socket, v6 ? name_server->mapped() : *name_server));
    return;
  }
  if (!wants(destination.unmapped())) return;
  const bool v6_only = v6 && option_of(socket, IPPROTO_IPV6, IPV6_V6ONLY) != 0;
  const net::Address listener = v6_only ? listeners.back() : v6 ? listeners.front().mapped() : listeners.front();
  int result = 0;
  book.detour(destination, [&] {
    result = connect_to(socket, listener);
    return result == 0 || result == -EINPROGRESS ? net::Address::local_of(socket) : std::nullopt;
  });
  call.answer(result);
}

std::optional<net::Address> Detour::meant_for(int socket, const net::Address& peer,
                                              const net::AddressBook& book) const {
  const auto source = contains(listeners, peer.unmapped()) ? net::Address::local_of(socket) : std::nullopt;
  return source ? book.destination_from(*source) : std::nullopt;
}

void Detour::tell_peer(TrappedCall& call, const net::AddressBook& book) const {
  const auto meant = call.destination() ? meant_for(call.descriptor(), *call.destination(), book) : std::nullopt;
  const auto room = meant ? call.read<socklen_t>(call.argument(2)) : std::nullopt;
  if (room &&
      call.write(call.argument(1), {reinterpret_cast<const char*>(meant->data()), std::min(*room, meant->size())}) &&
      call.write_value(call.argument(2), meant->size()))
    call.answer(0);
}

}  // namespace mishap::syscalls
