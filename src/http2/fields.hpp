#pragma once

#include <nghttp2/nghttp2.h>

#include <vector>

#include "http/message.hpp"

namespace mishap::http2 {

/// A header block to hand to nghttp2, without the fields that only HTTP/1 has. It points into what it was made from.
class Fields {
 public:
  /// A Host field is left out if `pseudo` has :authority.
  Fields(std::initializer_list<http::Field> pseudo, const http::Headers& headers);

  const nghttp2_nv* data() const { return fields_.data(); }
  size_t size() const { return fields_.size(); }

 private:
  void add(http::Field field);

  PooledVector<nghttp2_nv> fields_;
};

/// A header block as it arrives.
class HeaderBlock {
 public:
  /// False once it is past the limit on heads.
  bool add(std::string_view name, std::string_view value);

  /// `ends_stream`: no body follows.
  http::Request take_request(bool ends_stream);
  http::Response take_response(bool ends_stream);
  http::Headers take_trailers();

 private:
  void fill(http::Head& head, bool ends_stream);

  http::Headers headers_;
  std::string method_;
  std::string path_;
  bool https_ = false;
  int status_ = 0;
  size_t size_ = 0;
};

}  // namespace mishap::http2
