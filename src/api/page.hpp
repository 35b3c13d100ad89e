#pragma once

#include "http/message.hpp"

namespace mishap::api {

/// One of the web page's files, which hold no secret. Nothing for any other request.
std::optional<http::WholeResponse> page_file(const http::Request& request);

}  // namespace mishap::api
