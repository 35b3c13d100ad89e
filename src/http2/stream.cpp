#include "http2/stream.hpp"

#include <fmt/format.h>

#include "http2/fields.hpp"
#include "http2/session.hpp"

namespace mishap::http2 {

using stream::Failure;
using stream::Piece;

constexpr size_t kCongestion = 64 * kKiB;

Task<Piece> Stream::read() {
  return_window(std::exchange(window_owed_, 0));
  while (received_.empty() && !received_all_ && !closure_) {
    received_.release();
    co_await change();
  }
  if (received_.empty() && !received_all_) co_return Piece::failed(closure_.value_or(Failure::reset()));
  const std::string_view data = received_.view();
  received_.consume(data.size());
  window_owed_ = data.size();
  co_return Piece{.data = data, .last = received_all_};
}

void Stream::return_window(size_t bytes) {
  if (bytes == 0 || session_ == nullptr || received_all_) return;
  nghttp2_session_consume_stream(session_->raw(), id_, bytes);
  session_->wake();
}

void Stream::release() {
  released_ = true;
  return_window(std::exchange(window_owed_, 0) + received_.size());
  received_.clear();
  received_.release();
}

std::optional<http::Response> Stream::take_response() {
  if (responses_.empty()) return std::nullopt;
  std::optional<http::Response> first = std::move(responses_.front());
  responses_.erase(responses_.begin());
  return first;
}

void Stream::send_response(const http::Response& head, bool with_body) {
  if (session_ == nullptr) return;
  const fmt::format_int status(head.status);
  const Fields fields({{.name = ":status", .value = status.c_str()}}, head.headers);
  ++heads_unsent_;
  if (head.is_interim()) {
    nghttp2_submit_headers(session_->raw(), NGHTTP2_FLAG_NONE, id_, nullptr, fields.data(), fields.size(), nullptr);
  } else {
    sends_body_ = with_body;
    const nghttp2_data_provider body = provider();
    nghttp2_submit_response(session_->raw(), id_, fields.data(), fields.size(), with_body ? &body : nullptr);
  }
  session_->wake();
}

void Stream::write(std::string_view data, uint64_t) {
  if (data.empty() || !sends_body_ || session_ == nullptr) return;
  unsent_.append(data);
  resume_sending();
}

void Stream::finish(const stream::Tail& tail) {
  finished_ = true;
  if (!tail.trailers.empty()) unsent_trailers_ = tail.trailers;
  resume_sending();
}

void Stream::resume_sending() {
  if (session_ == nullptr) return;
  if (std::exchange(deferred_, false)) nghttp2_session_resume_data(session_->raw(), id_);
  session_->wake();
}

Task<> Stream::progress() {
  for (const size_t before = unsent_.size(); unsent_.size() == before && !closure_;) co_await change();
}

Task<bool> Stream::drained() {
  constexpr int kMostHeads = 8;
  while (heads_unsent_ > kMostHeads && !closure_) co_await change();
  while (unsent_.size() >= kCongestion && !closure_) {
    if (!co_await async::within(net::kStallLimit, progress())) abort_now(Failure::reset());
  }
  co_return !closure_;
}

nghttp2_data_provider Stream::provider() {
  const auto next = [](nghttp2_session*, int32_t, uint8_t*, size_t room, uint32_t* flags, nghttp2_data_source* source,
                       void*) { return static_cast<Stream*>(source->ptr)->next_frame(room, *flags); };
  return {.source = {.ptr = this}, .read_callback = next};
}

/// Says how long the next DATA frame is. The session then takes its bytes from `unsent_`.
ssize_t Stream::next_frame(size_t room, uint32_t& flags) {
  const size_t size = std::min(room, unsent_.size());
  if (size != 0) flags |= NGHTTP2_DATA_FLAG_NO_COPY;
  if (finished_ && size == unsent_.size()) {
    flags |= NGHTTP2_DATA_FLAG_EOF;
    if (!unsent_trailers_.empty()) {
      flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
      const Fields fields({}, unsent_trailers_);
      ++heads_unsent_;
      nghttp2_submit_trailer(session_->raw(), id_, fields.data(), fields.size());
    }
  } else if (size == 0) {
    deferred_ = true;
    return NGHTTP2_ERR_DEFERRED;
  }
  return static_cast<ssize_t>(size);
}

void Stream::abort(Failure how) {
  if (session_ == nullptr || aborting_) return;
  aborting_ = how;
  session_->reset_when_sent(id_);
}

void Stream::abort_now(Failure how) {
  how.whole_connection = false;
  unsent_.clear();
  finished_ = sends_body_ = false;
  abort(how);
  if (!closure_) closure_ = how;
  changed_.notify();
}

void Stream::close(Failure how) {
  session_ = nullptr;
  if (!closure_) closure_ = how;
  changed_.notify();
}

}  // namespace mishap::http2
