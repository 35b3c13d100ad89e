#include "http/grpc.hpp"

#include "http/url.hpp"

namespace mishap::http {

WholeResponse grpc_error(size_t code, std::string_view message) {
  WholeResponse response;
  response.head.headers.add("content-type", "application/grpc");
  response.head.headers.add("grpc-status", std::to_string(code));
  response.head.headers.add("grpc-message", percent_encode(message));
  return response;
}

}  // namespace mishap::http
