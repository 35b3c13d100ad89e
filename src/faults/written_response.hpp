#pragma once

#include <optional>
#include <string>

#include "http/message.hpp"

namespace mishap::faults {

/// Fills in what a scenario leaves out of a response: a JSON body, its type and its length.
http::WholeResponse write_response(int status, const http::Headers& headers, std::string body);

/// Puts a scenario's fields in place of those with the same names, except the ones that frame the body.
void override_headers(const http::Headers& written, http::Headers& headers);

/// Adds what a browser needs before it lets the page behind `request` read the response.
void allow_cross_origin(const http::Request& request, http::Response& response);

}  // namespace mishap::faults
