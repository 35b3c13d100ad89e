#include "http/message.hpp"

#include <boost/beast/http/impl/status.ipp>

namespace mishap::http {

void Head::set_body_size(std::optional<uint64_t> size) {
  body_size = size;
  if (size) {
    headers.erase("transfer-encoding");
    headers.set("Content-Length", std::to_string(*size));
  } else {
    headers.erase("content-length");
    if (version == Version::Http11 && !headers.has("transfer-encoding")) headers.add("Transfer-Encoding", "chunked");
  }
}

std::string Head::media_type() const {
  std::string_view value = headers.get("content-type");
  return to_lower(trim(take_until(value, ';')));
}

Response Response::with_status(int status) {
  Response response;
  response.status = status;
  response.reason = reason_phrase(status);
  return response;
}

std::string_view reason_phrase(int status) {
  namespace beast = boost::beast::http;
  const auto known = beast::int_to_status(static_cast<unsigned>(status));
  if (known == beast::status::unknown) return "";
  const auto phrase = beast::obsolete_reason(known);
  return {phrase.data(), phrase.size()};
}

WholeResponse WholeResponse::make(int status, std::string_view content_type, std::string body) {
  WholeResponse response{.head = Response::with_status(status)};
  if (!may_have_body("GET", status)) return response;
  response.head.headers.add("Content-Type", content_type);
  response.head.set_body_size(body.size());
  response.body = std::move(body);
  return response;
}

WholeResponse WholeResponse::explanation(int status, std::string_view text) {
  WholeResponse response = make(status, "text/plain; charset=utf-8", "mishap: " + printable(text) + "\n");
  response.head.headers.add("X-Content-Type-Options", "nosniff");
  return response;
}

}  // namespace mishap::http
