#include "http/grpc.hpp"

#include <fmt/format.h>

namespace mishap::http {

WholeResponse grpc_error(size_t code, std::string_view message) {
  std::string escaped;
  for (const char c : message) {
    const auto byte = static_cast<unsigned char>(c);
    escaped += byte <= ' ' || byte > '~' || c == '%' ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  WholeResponse response;
  response.head.headers.add("content-type", "application/grpc");
  response.head.headers.add("grpc-status", std::to_string(code));
  response.head.headers.add("grpc-message", escaped);
  return response;
}

}  // namespace mishap::http
