#include "net/name_server.hpp"

#include <fcntl.h>

#include "async/loop.hpp"
#include "base/text.hpp"

namespace mishap::net {
namespace {

// RFC 1035, section 4.1.
constexpr size_t kHeaderSize = 12;
constexpr size_t kLongestLabel = 63;
constexpr size_t kLongestName = 255;
constexpr uint64_t kIsResponseOrNoQuery = 0xf800;
constexpr uint64_t kRecursiveResponse = 0x8180;
constexpr uint64_t kInternetAddress = 0x0001'0001;
constexpr uint64_t kPointerToQuestion = 0xc000 | kHeaderSize;
constexpr uint64_t kSecondsToLive = 60;

}  // namespace

std::optional<std::string> answer_query(std::string_view query, AddressBook& book) {
  if (query.size() < kHeaderSize || (read_big_endian(query.substr(2, 2)) & kIsResponseOrNoQuery) != 0 ||
      read_big_endian(query.substr(4, 2)) != 1)
    return std::nullopt;
  std::string name;
  std::string_view rest = query.substr(kHeaderSize);
  while (!rest.empty() && rest[0] != 0) {
    const size_t size = static_cast<unsigned char>(rest[0]);
    if (size > kLongestLabel || size >= rest.size() || name.size() > kLongestName) return std::nullopt;
    name.append(name.empty() ? "" : ".").append(to_lower(rest.substr(1, size)));
    rest.remove_prefix(size + 1);
  }
  if (rest.size() < 5) return std::nullopt;
  std::optional<Address> address;
  if (read_big_endian(rest.substr(1, 4)) == kInternetAddress)
    address = is_loopback_host(name) ? Address::loopback(AF_INET, 0) : book.invent(name);

  std::string reply(query.substr(0, 2));
  for (const uint64_t field :
       {kRecursiveResponse, uint64_t{1}, uint64_t{address.has_value()}, uint64_t{0}, uint64_t{0}})
    append_big_endian(reply, field, 2);
  reply += query.substr(kHeaderSize, query.size() - rest.size() + 5 - kHeaderSize);
  if (!address) return reply;
  append_big_endian(reply, kPointerToQuestion, 2);
  append_big_endian(reply, kInternetAddress, 4);
  append_big_endian(reply, kSecondsToLive, 4);
  append_big_endian(reply, address->bytes().size(), 2);
  return reply.append(address->bytes());
}

Descriptor open_name_server() {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
  const Address address = Address::loopback(AF_INET, 0);
  if (!socket || ::bind(socket.get(), address.data(), address.size()) != 0)
    throw SetupError("cannot start a name server: " + errno_text(errno));
  ::fcntl(socket.get(), F_SETFD, FD_CLOEXEC);
  return socket;
}

Task<> serve_names(Descriptor socket, AddressBook& book) {
  async::Watch readable(async::Watch::For::Reading, socket.get(), [&](bool) {
    std::array<char, 512> query{};
    sockaddr_in client{};
    socklen_t size = sizeof client;
    auto* from = reinterpret_cast<sockaddr*>(&client);
    const ssize_t count = ::recvfrom(socket.get(), query.data(), query.size(), MSG_DONTWAIT, from, &size);
    if (const auto reply = answer_query({query.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))}, book))
      ::sendto(socket.get(), reply->data(), reply->size(), MSG_DONTWAIT, from, size);
  });
  readable.enable();
  co_await async::forever();
}

}  // namespace mishap::net
