#include "proxy/stand_in.hpp"

#include <fmt/format.h>

#include "async/loop.hpp"
#include "base/hash.hpp"
#include "http/coding.hpp"
#include "llm/stand_in.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

constexpr size_t kLargestRequest = 64 * kMiB;

/// How many events a stream needs before the fault has something to do.
uint64_t events_needed(const faults::Fault* fault) {
  constexpr uint64_t kSmallestEvent = 50;
  if (fault == nullptr) return 0;
  if (const auto* cutoff = std::get_if<faults::Cutoff>(&fault->action)) return cutoff->events;
  if (const auto* drop = std::get_if<faults::Drop>(&fault->action)) return drop->after.bytes / kSmallestEvent;
  const auto* stall = std::get_if<faults::Stall>(&fault->action);
  if (stall == nullptr) return 0;
  return stall->unit == faults::Stall::Unit::Events ? stall->after : stall->after / kSmallestEvent;
}

class StandInStream final : public stream::OriginStream, stream::Sink {
 public:
  StandInStream(const StandIn& stand_in, const http::Request& request)
      : stand_in_(stand_in), request_(request), owes_continue_(request.expects_continue()) {}

  stream::Sink& request_body() override { return *this; }
  Task<std::expected<http::Response, stream::NoResponse>> read_head() override {
    if (std::exchange(owes_continue_, false)) co_return http::Response::with_status(100);
    while (!complete_ && !aborted_) co_await changed_.wait();
    if (aborted_) co_return std::unexpected(stream::NoResponse{});
    response_ = stand_in_.answer(request_, received_);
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
    if (received_.size() <= kLargestRequest) received_ += data;
  }
  Task<bool> drained() override { co_return true; }
  void finish(const stream::Tail&) override {
    complete_ = true;
    changed_.notify();
  }

  const StandIn& stand_in_;
  const http::Request& request_;
  std::string received_;
  http::WholeResponse response_;
  std::optional<stream::MemorySource> body_;
  async::Signal changed_;
  bool owes_continue_;
  bool complete_ = false;
  bool aborted_ = false;
};

}  // namespace

Task<Upstream::Opened> StandIn::send(const http::Request& request, ClientTraits) {
  co_return std::make_unique<StandInStream>(*this, request);
}

http::WholeResponse StandIn::answer(const http::Request& request, std::string_view body) const {
  const std::string path = http::percent_decode(http::path_of(request.target));
  std::string decoded;
  if (auto coding = http::ContentCoding::of(request.headers); coding && !coding->is_identity())
    body = decoded = coding->decode(body, kLargestRequest).value_or("");
  const JsonDocument document(body);
  const llm::Call call = provider_.read(path, document.root(), body.size(),
                                        mix(mix(shared_.seed, path), std::hash<std::string_view>{}(body)));
  auto response = body.size() > kLargestRequest
                      ? provider_.answer(call, llm::Error{.status = 413})
                      : llm::stand_in_answer(provider_, call, shared_.seed, events_needed(fault_));
  if (response) {
    shared_.journal.count_stand_in();
    return std::move(*response);
  }
  const std::string problem =
      fmt::format("--offline: {}: {} {}{}", response.error(), request.method, origin_.host, shorten(path, 200));
  shared_.journal.note_problem(problem);
  return http::WholeResponse::explanation(502, problem);
}

}  // namespace mishap::proxy
