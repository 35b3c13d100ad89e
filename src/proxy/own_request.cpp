#include "proxy/own_request.hpp"

#include "proxy/exchange.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

/// A client that takes whatever comes. The recorder in front of it is what looks.
class OwnClient final : public stream::ClientStream, public faults::Peer, stream::Sink {
 public:
  explicit OwnClient(OwnRequest& request) : request_(request), body_(request.body) {}

  http::Request& request() override { return request_.head; }
  stream::Source& request_body() override { return body_; }
  void send_head(const http::Response&) override {}
  stream::Sink& response_body() override { return *this; }
  void end_after_response() override {}
  void abort(stream::Failure) override {}
  Task<std::optional<stream::Failure>> departure() override {
    co_await async::forever();
    co_return std::nullopt;
  }
  faults::AppNames app_names() override { return request_.app; }

 private:
  void write(std::string_view, uint64_t) override {}
  Task<bool> drained() override { co_return true; }
  void finish(const stream::Tail&) override {}

  OwnRequest& request_;
  stream::MemorySource body_;
};

}  // namespace

Task<uint64_t> send_own_request(Context& context, OwnRequest request, Duration patience) {
  OwnClient client(request);
  const uint64_t number = context.shared.journal.count_request();
  Passage passage{.site = context.pool.site(request.origin, request.origin.host),
                  .number = number,
                  .client = {.tls = request.origin.tls}};
  co_await async::within(patience, run_exchange(context, client, std::move(passage), client));
  co_return number;
}

}  // namespace mishap::proxy
