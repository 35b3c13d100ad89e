#include "net/client_hello.hpp"

#include "base/text.hpp"

namespace mishap::net {
namespace {

/// Gives less than is asked for where the bytes run out.
std::string_view take(std::string_view& bytes, size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

std::string_view take_vector(std::string_view& bytes, size_t length_size) {
  return take(bytes, read_big_endian(take(bytes, length_size)));
}

}  // namespace

// RFC 8446, section 4.1.2, and RFC 6066, section 3.
std::optional<std::string_view> server_name_in(std::string_view record) {
  constexpr size_t kRecordHeader = 5;
  constexpr size_t kUpToSessionId = 38;
  if (record.size() < kRecordHeader || record.size() < kRecordHeader + read_big_endian(record.substr(3, 2)))
    return std::nullopt;
  take(record, 3);
  std::string_view hello = take_vector(record, 2);
  take(hello, kUpToSessionId);
  for (const size_t length_size : {1, 2, 1}) take_vector(hello, length_size);  // Session, ciphers and compression.
  for (std::string_view extensions = take_vector(hello, 2); !extensions.empty();) {
    const uint64_t type = read_big_endian(take(extensions, 2));
    std::string_view data = take_vector(extensions, 2);
    if (type != 0) continue;
    take(data, 3);
    return take_vector(data, 2);
  }
  return "";
}

}  // namespace mishap::net
