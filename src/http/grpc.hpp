#pragma once

#include <array>
#include <string_view>

#include "http/message.hpp"

namespace mishap::http {

/// Indexed by code.
inline constexpr auto kGrpcStatusNames = std::to_array<std::string_view>(
    {"OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS",
     "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED",
     "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"});

/// A call that fails before its first message: what gRPC calls a trailers-only response.
WholeResponse grpc_error(size_t code, std::string_view message);

}  // namespace mishap::http
