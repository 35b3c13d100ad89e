#include "http2/fields.hpp"

#include <utility>

#include "base/bytes.hpp"

namespace mishap::http2 {
namespace {

bool is_for_http1_only(http::Field field) {
  for (const std::string_view name : {"connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade"}) {
    if (iequals(field.name, name)) return true;
  }
  return iequals(field.name, "te") && !iequals(field.value, "trailers");
}

}  // namespace

Fields::Fields(std::initializer_list<http::Field> pseudo, const http::Headers& headers) {
  fields_.reserve(pseudo.size() + headers.size());
  bool has_authority = false;
  for (const http::Field field : pseudo) {
    add(field);
    has_authority = has_authority || field.name == ":authority";
  }
  // HTTP/1 forgives a length that is repeated, or on a 204. HTTP/2 does not.
  bool length_is_settled = pseudo.size() == 1 && pseudo.begin()->value == "204";
  for (http::Field field : headers) {
    if (iequals(field.name, "content-length")) {
      if (!std::exchange(length_is_settled, true))
        add({.name = field.name, .value = trim(take_until(field.value, ','))});
    } else if (!is_for_http1_only(field) && !(has_authority && iequals(field.name, "host")))
      add(field);
  }
}

void Fields::add(http::Field field) {
  // nghttp2 copies both, and puts the name in lower case.
  fields_.push_back({.name = const_cast<uint8_t*>(as_bytes(field.name.data())),
                     .value = const_cast<uint8_t*>(as_bytes(field.value.data())),
                     .namelen = field.name.size(),
                     .valuelen = field.value.size()});
}

bool HeaderBlock::add(std::string_view name, std::string_view value) {
  size_ += name.size() + value.size() + 4;
  if (!name.starts_with(':')) {
    if (name != "host" || !headers_.has("host")) headers_.add(name, value);
  } else if (name == ":authority") {
    headers_.add("host", value);
  } else if (name == ":method") {
    method_ = value;
  } else if (name == ":scheme") {
    https_ = iequals(value, "https");
  } else if (name == ":path") {
    path_ = value;
  } else if (name == ":status") {
    status_ = parse_number<int>(value).value_or(0);
  }
  return size_ <= http::kMaxHeadSize;
}

void HeaderBlock::fill(http::Head& head, bool ends_stream) {
  head.version = http::Version::Http2;
  head.headers = take_trailers();
  if (ends_stream) return;
  // On HTTP/1, trailers need a body of unknown length.
  head.body_size = parse_number<uint64_t>(head.headers.get("content-length"));
  if (head.is_grpc() || head.headers.has("trailer")) head.body_size.reset();
}

http::Request HeaderBlock::take_request(bool ends_stream) {
  http::Request request;
  request.method = std::move(method_);
  request.target = std::move(path_);
  request.asks_for_tls = https_;
  fill(request, ends_stream);
  return request;
}

http::Response HeaderBlock::take_response(bool ends_stream) {
  http::Response response;
  response.status = status_;
  fill(response, ends_stream);
  // An empty body that is still open may yet have trailers.
  if (!ends_stream && !response.has_body() && http::may_have_body("GET", response.status)) response.body_size.reset();
  return response;
}

http::Headers HeaderBlock::take_trailers() { return std::exchange(headers_, {}); }

}  // namespace mishap::http2
