#include "http2/origin.hpp"

namespace mishap::http2 {
namespace {

using stream::Failure;

class RequestStream final : public stream::OriginStream {
 public:
  explicit RequestStream(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {}

  ~RequestStream() override {
    if (!stream_->finished() || !stream_->received_all()) abort(Failure::closed());
    stream_->release();
  }

  stream::Sink& request_body() override { return *stream_; }
  stream::Source& response_body() override { return *stream_; }
  Task<std::expected<http::Response, stream::NoResponse>> read_head() override {
    for (;;) {
      if (auto head = stream_->take_response()) co_return std::move(*head);
      if (const auto& closure = stream_->closure()) {
        co_return std::unexpected(stream::NoResponse{.failure = *closure, .unprocessed = stream_->unprocessed()});
      }
      co_await stream_->change();
    }
  }
  bool can_half_close() const override { return false; }
  void half_close() override {}
  void abort(Failure how) override {
    how.code = how.code.value_or(NGHTTP2_CANCEL);
    stream_->abort_now(how);
  }
  Task<> departure() override {
    while (!stream_->closure()) co_await stream_->change();
  }

 private:
  std::shared_ptr<Stream> stream_;
};

}  // namespace

Task<> OriginSession::run(std::shared_ptr<OriginSession> self) {
  co_await self->session_.run();
  co_await self->connection_->close();
}

std::unique_ptr<stream::OriginStream> OriginSession::send_request(const http::Request& request,
                                                                  const http::Origin& origin) {
  used_ = true;
  const std::string fallback = request.headers.has("host") ? "" : origin.authority();
  const Fields fields({{.name = ":method", .value = request.method},
                       {.name = ":scheme", .value = origin.scheme()},
                       {.name = ":authority", .value = request.headers.find("host").value_or(fallback)},
                       {.name = ":path", .value = request.target}},
                      request.headers);
  return std::make_unique<RequestStream>(session_.send_request(fields, request.has_body()));
}

}  // namespace mishap::http2
