#pragma once

#include <functional>

#include "net/address_book.hpp"

namespace mishap::syscalls {

class TrappedCall;

/// --capture: sends the command's connections to the proxy, and hides that from it.
struct Detour {
  /// The proxy's listeners: for IPv4, and for IPv6 if there is one.
  std::vector<net::Address> listeners;
  /// If given, it takes the queries for every name server.
  std::optional<net::Address> name_server;
  std::function<bool(const net::Address& destination)> wants;

  /// Each answers the call if it is one that it has to change.
  void connect(TrappedCall& call, net::AddressBook& book) const;
  void tell_peer(TrappedCall& call, const net::AddressBook& book) const;

  /// Where a socket with that peer was meant to go, if it has been sent here.
  std::optional<net::Address> meant_for(int socket, const net::Address& peer, const net::AddressBook& book) const;
};

}  // namespace mishap::syscalls
