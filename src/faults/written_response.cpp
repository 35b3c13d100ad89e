#include "faults/written_response.hpp"

#include <fmt/format.h>

#include "base/json.hpp"

namespace mishap::faults {
namespace {

std::string default_body(int status) {
  if (status < 400) return "{}";
  const std::string_view reason = http::reason_phrase(status);
  return fmt::format(R"({{"error":{{"message":{},"type":"api_error"}}}})",
                     json_quote(reason.empty() ? "Error" : reason));
}

}  // namespace

http::WholeResponse write_response(int status, const http::Headers& headers, std::string body) {
  if (body.empty() && headers.get("content-length") != "0") body = default_body(status);
  auto response = http::WholeResponse::make(status, "application/json", std::move(body));
  override_headers(headers, response.head.headers);
  return response;
}

void override_headers(const http::Headers& written, http::Headers& headers) {
  for (const http::Field field : written) {
    if (!http::frames_body(field.name)) headers.erase(field.name);
  }
  for (const http::Field field : written) {
    if (!http::frames_body(field.name)) headers.add(field.name, field.value);
  }
}

void allow_cross_origin(const http::Request& request, http::Response& response) {
  std::string names;
  for (const http::Field field : response.headers) names += fmt::format("{}{}", names.empty() ? "" : ", ", field.name);
  const auto add_unless_given = [&](std::string_view name, std::string_view value) {
    if (!value.empty() && !response.headers.has(name)) response.headers.add(name, value);
  };
  // Spelled out, because browsers do not honour '*' on a request with credentials.
  add_unless_given("Access-Control-Allow-Origin", request.headers.get("origin"));
  add_unless_given("Access-Control-Allow-Credentials", "true");
  add_unless_given("Access-Control-Expose-Headers", names);
  add_unless_given("Access-Control-Allow-Methods", request.headers.get("access-control-request-method"));
  add_unless_given("Access-Control-Allow-Headers", request.headers.get("access-control-request-headers"));
  add_unless_given("Vary", "Origin");
}

}  // namespace mishap::faults
