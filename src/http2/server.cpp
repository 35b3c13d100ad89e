#include "http2/server.hpp"

#include "async/task_group.hpp"
#include "http2/session.hpp"
#include "stream/pump.hpp"

namespace mishap::http2 {
namespace {

using stream::Failure;

class ServerStream final : public stream::ClientStream {
 public:
  ServerStream(std::shared_ptr<Stream> stream, http::Request request)
      : stream_(std::move(stream)), request_(std::move(request)) {}

  ~ServerStream() override {
    if (!stream_->finished()) {
      stream_->abort(Failure::reset());
    } else if (refuse_rest_ && !stream_->received_all()) {
      stream_->abort({.code = NGHTTP2_NO_ERROR});
    }
    stream_->release();
  }

  http::Request& request() override { return request_; }
  stream::Source& request_body() override { return *stream_; }
  void send_head(const http::Response& head) override {
    stream_->send_response(head, head.has_body() && http::may_have_body(request_.method, head.status));
  }
  stream::Sink& response_body() override { return *stream_; }
  void end_after_response() override { refuse_rest_ = true; }
  void abort(Failure how) override { stream_->abort(how); }
  Task<std::optional<Failure>> departure() override {
    while (!stream_->closure()) co_await stream_->change();
    // After a whole exchange there is no leaving, though the request may still be on its way to the origin.
    if (stream_->finished() && stream_->received_all()) co_await async::forever();
    co_return stream_->closure();
  }

 private:
  std::shared_ptr<Stream> stream_;
  http::Request request_;
  bool refuse_rest_ = false;
};

Task<> serve_stream(std::shared_ptr<Stream> stream, http::Request request, stream::Handler& handler) {
  if (stream->closure()) co_return;  // Reset in the same breath as it was opened.
  ServerStream client(std::move(stream), std::move(request));
  if (client.request().method == "CONNECT") {
    co_await stream::send_whole(http::WholeResponse::explanation(501, "CONNECT works over HTTP/1 only"), client);
  } else {
    co_await handler.handle(client);
  }
}

}  // namespace

Task<> serve(net::Connection& connection, stream::Handler& handler) {
  async::TaskGroup exchanges;
  Session session(connection, [&](std::shared_ptr<Stream> stream, http::Request request) {
    exchanges.spawn(serve_stream(std::move(stream), std::move(request), handler));
  });
  const Failure::Kind ending = co_await session.run();
  co_await async::end_of_turn();  // Lets the exchanges tell their origins.
  co_await (ending == Failure::Kind::Reset ? connection.reset() : connection.close());
}

}  // namespace mishap::http2
