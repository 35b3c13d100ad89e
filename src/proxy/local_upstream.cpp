#include "proxy/local_upstream.hpp"

#include "async/loop.hpp"
#include "http/events.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

/// A body in memory. A stream of events comes one event at a time, each in a write of its own.
class LocalBody final : public stream::Source {
 public:
  explicit LocalBody(const http::WholeResponse& response) : whole_(response), rest_(response.body) {
    const auto format = response.head.body_size ? http::EventFormat::None : http::event_format_of(response.head);
    if (format == http::EventFormat::ServerSent) separator_ = rest_.contains("\r\n\r\n") ? "\r\n\r\n" : "\n\n";
    if (format == http::EventFormat::JsonLines) separator_ = "\n";
  }

  Task<stream::Piece> read() override { return separator_.empty() ? whole_.read() : next_event(); }
  const stream::Tail& tail() const override { return whole_.tail(); }

 private:
  Task<stream::Piece> next_event() {
    co_await async::sleep(0s);
    const std::string_view event = rest_.substr(0, std::min(rest_.find(separator_), rest_.size()) + separator_.size());
    rest_.remove_prefix(event.size());
    co_return stream::Piece{.data = event, .last = rest_.empty()};
  }

  stream::MemorySource whole_;
  std::string_view rest_;
  std::string_view separator_;
};

class LocalStream final : public stream::OriginStream, stream::Sink {
 public:
  LocalStream(const LocalUpstream::Answer& answer, const http::Request& request)
      : answer_(answer), request_(request), owes_continue_(request.expects_continue()) {}

  stream::Sink& request_body() override { return *this; }
  Task<std::expected<http::Response, stream::NoResponse>> read_head() override {
    if (std::exchange(owes_continue_, false)) co_return http::Response::with_status(100);
    while (!complete_ && !aborted_) co_await changed_.wait();
    if (aborted_) co_return std::unexpected(stream::NoResponse{});
    response_ = answer_(request_, received_);
    body_.emplace(response_);
    co_return response_.head;
  }
  stream::Source& response_body() override { return *body_; }
  bool can_half_close() const override { return false; }
  void half_close() override {}
  void abort(stream::Failure) override {
    aborted_ = true;
    changed_.notify();
  }
  Task<> departure() override { co_return; }

 private:
  void write(std::string_view data, uint64_t) override {
    if (received_.size() <= LocalUpstream::kLargestRequest) received_ += data;
  }
  Task<bool> drained() override { co_return true; }
  void finish(const stream::Tail&) override {
    complete_ = true;
    changed_.notify();
  }

  const LocalUpstream::Answer& answer_;
  const http::Request& request_;
  std::string received_;
  http::WholeResponse response_;
  std::optional<LocalBody> body_;
  async::Signal changed_;
  bool owes_continue_;
  bool complete_ = false;
  bool aborted_ = false;
};

}  // namespace

Task<Upstream::Opened> LocalUpstream::send(const http::Request& request, ClientTraits) {
  co_return std::make_unique<LocalStream>(answer_, request);
}

}  // namespace mishap::proxy
