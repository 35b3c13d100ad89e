#include "net/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace mishap::net {
namespace {

std::optional<Address> ask_socket(int (*function)(int, sockaddr*, socklen_t*), int socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  if (function(socket, address, &size) != 0) return std::nullopt;
  return Address(address, size);
}

}  // namespace

Address::Address(const sockaddr* address, socklen_t size) {
  std::memcpy(&storage_, address, std::min<size_t>(size, sizeof storage_));
}

std::optional<Address> Address::parse(const std::string& host, uint16_t port) {
  Address address;
  const bool v6 = host.contains(':');
  address.storage_.v4.sin_family = v6 ? AF_INET6 : AF_INET;
  void* bytes = v6 ? static_cast<void*>(&address.storage_.v6.sin6_addr) : &address.storage_.v4.sin_addr;
  if (::inet_pton(address.family(), host.c_str(), bytes) != 1) return std::nullopt;
  return address.with_port(port);
}

Address Address::loopback(int family, uint16_t port) {
  return parse(family == AF_INET ? "127.0.0.1" : "::1", port).value_or(Address());
}

std::optional<Address> Address::local_of(int socket) { return ask_socket(::getsockname, socket); }

std::optional<Address> Address::peer_of(int socket) { return ask_socket(::getpeername, socket); }

std::string_view Address::bytes() const {
  if (family() == AF_INET) return {reinterpret_cast<const char*>(&storage_.v4.sin_addr), sizeof(in_addr)};
  return {reinterpret_cast<const char*>(&storage_.v6.sin6_addr), sizeof(in6_addr)};
}

// Both families keep the port in the same place.
uint16_t Address::port() const { return ntohs(storage_.v4.sin_port); }

Address Address::with_port(uint16_t port) const {
  Address copy = *this;
  copy.storage_.v4.sin_port = htons(port);
  return copy;
}

Address Address::mapped() const { return family() == AF_INET ? *parse("::ffff:" + host(), port()) : *this; }

Address Address::unmapped() const {
  if (family() != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&storage_.v6.sin6_addr)) return *this;
  Address plain;
  plain.storage_.v4.sin_family = AF_INET;
  bytes().substr(12).copy(reinterpret_cast<char*>(&plain.storage_.v4.sin_addr), sizeof(in_addr));
  return plain.with_port(port());
}

bool Address::is_unspecified() const { return unmapped().bytes().find_first_not_of('\0') == std::string_view::npos; }

bool Address::is_loopback() const {
  const Address plain = unmapped();
  return plain.family() == AF_INET ? plain.bytes()[0] == 127 : IN6_IS_ADDR_LOOPBACK(&storage_.v6.sin6_addr);
}

std::optional<Network> Network::parse(std::string_view text) {
  const bool has_bits = text.contains('/');
  const auto address = Address::parse(std::string(take_until(text, '/')));
  const size_t all = address ? address->bytes().size() * 8 : 0;
  const size_t bits = has_bits ? parse_number<size_t>(text).value_or(all + 1) : all;
  if (!address || bits > all) return std::nullopt;
  return Network{.address = *address, .bits = bits};
}

bool Network::holds(const Address& other) const {
  // A listener on :: sees IPv4 clients as ::ffff:a.b.c.d.
  const Address plain = other.unmapped();
  const std::string_view bytes = plain.bytes();
  if (bytes.size() != address.bytes().size()) return false;
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((bytes[bit / 8] ^ address.bytes()[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::string Address::host() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(family(), bytes().data(), text.data(), text.size());
  return text.data();
}

std::string Address::to_string() const {
  return family() == AF_INET ? fmt::format("{}:{}", host(), port()) : fmt::format("[{}]:{}", host(), port());
}

bool is_loopback_host(const std::string& host) {
  if (const auto address = Address::parse(host)) return address->is_local();
  return host == "localhost" || host.ends_with(".localhost");
}

}  // namespace mishap::net
