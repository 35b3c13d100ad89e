#pragma once

#include <functional>

#include "stream/stream.hpp"

/// What mishap's own HTTP servers have in common.
namespace mishap::api {

/// Serves HTTP/1 on the socket. `respond` is cancelled if its client leaves.
Task<> serve_http(Descriptor socket, std::function<Task<>(stream::ClientStream& client)> respond);

/// If the path fits the pattern, the decoded segments that stood for its `*`s.
std::optional<std::vector<std::string>> fit(std::string_view pattern, std::string_view path);

/// Throws a UsageError if it is too large, or broken.
Task<std::string> read_body(stream::ClientStream& client);

/// A page on another site can make a browser send requests here, under a name of its own that resolves to loopback.
bool names_foreign_host(const http::Request& request);
constexpr std::string_view kForeignHost = "the API answers only to localhost or an IP address as Host";

}  // namespace mishap::api
