#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <optional>
#include <string>

namespace mishap::net {

/// An IPv4 or IPv6 address with a port.
class Address {
 public:
  Address(const sockaddr* address, socklen_t size);
  /// Nothing unless `host` is a literal address.
  static std::optional<Address> parse(const std::string& host, uint16_t port = 0);
  static Address loopback(int family, uint16_t port);
  static std::optional<Address> local_of(int socket);
  static std::optional<Address> peer_of(int socket);

  int family() const { return storage_.v4.sin_family; }
  const sockaddr* data() const { return &storage_.any; }
  socklen_t size() const { return family() == AF_INET ? sizeof storage_.v4 : sizeof storage_.v6; }
  /// 4 or 16 bytes, in network order.
  std::string_view bytes() const;
  uint16_t port() const;
  Address with_port(uint16_t port) const;
  /// An IPv4 address as IPv6 sockets write it, ::ffff:a.b.c.d; and back. Each leaves any other address as it is.
  Address mapped() const;
  Address unmapped() const;
  bool is_loopback() const;
  /// 0.0.0.0 or ::, which listen on every interface.
  bool is_unspecified() const;
  /// Whether connecting to it stays on this machine's loopback.
  bool is_local() const { return is_loopback() || is_unspecified(); }
  /// Where this machine reaches a listener on this address.
  Address reachable() const { return is_unspecified() ? loopback(family(), port()) : *this; }
  /// `127.0.0.1`, `::1`.
  std::string host() const;
  /// `127.0.0.1:80`, `[::1]:80`.
  std::string to_string() const;

  bool operator==(const Address& other) const { return port() == other.port() && bytes() == other.bytes(); }

 private:
  Address() = default;

  union {
    sockaddr_in6 v6;
    sockaddr_in v4;
    sockaddr any;
  } storage_{};
};

/// An address and how many of its leading bits count: `10.0.0.0/8`, or one address.
struct Network {
  Address address;
  size_t bits = 0;

  static std::optional<Network> parse(std::string_view text);
  bool holds(const Address& other) const;
};

/// Whether the name is `localhost`, one under it, a loopback address, or `0.0.0.0` or `::`, which lead there too.
bool is_loopback_host(const std::string& host);

}  // namespace mishap::net
