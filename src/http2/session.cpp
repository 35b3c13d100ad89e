#include "http2/session.hpp"

#include "base/bytes.hpp"
#include "http2/memory.hpp"

namespace mishap::http2 {
namespace {

using stream::Failure;
using End = net::Connection::End;

constexpr uint32_t kMostStreams = 512;
// What one stream may hold unread. Origins are far away and need a larger window; clients are on this machine.
constexpr uint32_t kClientWindow = 192 * kKiB;
constexpr uint32_t kOriginWindow = 1 * kMiB;
// The connection's window is returned at once, so that a stream that nobody reads cannot starve its neighbours.
constexpr int32_t kConnectionWindow = 1 << 30;
constexpr size_t kMostQueuedFrames = 10'000;
constexpr size_t kMostWaitingHeads = 100;
constexpr size_t kFrameHeadSize = 9;

Session& self(void* user_data) { return *static_cast<Session*>(user_data); }

Handle<nghttp2_option, nghttp2_option_del> make_options() {
  nghttp2_option* options = nullptr;
  if (nghttp2_option_new(&options) != 0) throw std::bad_alloc();
  nghttp2_option_set_no_auto_window_update(options, 1);
  nghttp2_option_set_no_closed_streams(options, 1);
  nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(options, 1);
  nghttp2_option_set_max_send_header_block_length(options, 4 * http::kMaxHeadSize);
  nghttp2_option_set_max_continuations(options, 32);
  return Handle<nghttp2_option, nghttp2_option_del>(options);
}

}  // namespace

const nghttp2_session_callbacks* Session::callbacks() {
  static const nghttp2_session_callbacks* const kCallbacks = [] {
    nghttp2_session_callbacks* table = nullptr;
    if (nghttp2_session_callbacks_new(&table) != 0) throw std::bad_alloc();
    using Raw = nghttp2_session*;
    using Frame = const nghttp2_frame*;
    nghttp2_session_callbacks_set_on_begin_headers_callback(table, [](Raw, Frame, void* session) {
      self(session).arriving_ = {};
      return 0;
    });
    nghttp2_session_callbacks_set_on_header_callback(
        table, [](Raw, Frame, const uint8_t* name, size_t name_size, const uint8_t* value, size_t value_size, uint8_t,
                  void* session) {
          return self(session).arriving_.add(as_text(name, name_size), as_text(value, value_size))
                     ? 0
                     : int{NGHTTP2_ERR_CALLBACK_FAILURE};
        });
    nghttp2_session_callbacks_set_on_frame_recv_callback(
        table, [](Raw, Frame frame, void* session) { return self(session).on_frame(*frame); });
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
        table, [](Raw, uint8_t, int32_t id, const uint8_t* data, size_t size, void* session) {
          self(session).on_data(id, as_text(data, size));
          return 0;
        });
    nghttp2_session_callbacks_set_on_stream_close_callback(table, [](Raw, int32_t id, uint32_t code, void* session) {
      self(session).on_stream_closed(id, code);
      return 0;
    });
    nghttp2_session_callbacks_set_on_frame_send_callback(table, [](Raw, Frame frame, void* session) {
      self(session).on_head_gone(*frame);
      return 0;
    });
    nghttp2_session_callbacks_set_on_frame_not_send_callback(table, [](Raw, Frame frame, int, void* session) {
      self(session).on_head_gone(*frame);
      return 0;
    });
    nghttp2_session_callbacks_set_send_data_callback(
        table, [](Raw, nghttp2_frame*, const uint8_t* head, size_t size, nghttp2_data_source* source, void* session) {
          return self(session).send_data(*static_cast<Stream*>(source->ptr), as_text(head, kFrameHeadSize), size);
        });
    return table;
  }();
  return kCallbacks;
}

Session::Session(net::Connection& connection, OnRequest on_request)
    : connection_(connection), on_request_(std::move(on_request)) {
  nghttp2_session* session = nullptr;
  nghttp2_mem memory = pooled_memory();
  const auto create = on_request_ ? nghttp2_session_server_new3 : nghttp2_session_client_new3;
  if (create(&session, callbacks(), this, make_options().get(), &memory) != 0) throw std::bad_alloc();
  session_.reset(session);
  using Setting = nghttp2_settings_entry;
  const std::array settings{Setting{.settings_id = NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE,
                                    .value = on_request_ ? kClientWindow : kOriginWindow},
                            on_request_
                                ? Setting{.settings_id = NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, .value = kMostStreams}
                                : Setting{.settings_id = NGHTTP2_SETTINGS_ENABLE_PUSH, .value = 0},
                            Setting{.settings_id = NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, .value = 1}};
  nghttp2_submit_settings(raw(), NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  nghttp2_session_set_local_window_size(raw(), NGHTTP2_FLAG_NONE, 0, kConnectionWindow);
}

Session::~Session() { end(Failure::reset()); }

Task<Failure::Kind> Session::run() {
  co_await async::until(read_frames(), write_frames());
  if (!broken_off_) send_frames();
  const bool reset = connection_.end() == End::Reset || connection_.broken();
  const Failure::Kind kind = broken_off_.value_or(reset ? Failure::Kind::Reset : Failure::Kind::Closed);
  end({.kind = kind, .whole_connection = true, .code = goaway_ == 0U ? std::nullopt : goaway_});
  co_return kind;
}

void Session::end(Failure how) {
  ended_ = true;
  for (const auto& [id, stream] : std::exchange(streams_, {})) stream->close(how);
  settings_.notify();
}

void Session::shut_down(uint32_t code) {
  nghttp2_session_terminate_session(raw(), code);
  wake();
}

Task<> Session::read_frames() {
  for (;;) {
    if (const std::string_view input = connection_.input(); !input.empty()) {
      heard_from_peer_ = true;
      const ssize_t result = nghttp2_session_mem_recv(raw(), as_bytes(input.data()), input.size());
      connection_.consume(input.size());
      // Floods and endless heads end here, as does a peer that keeps asking and never reads.
      if (result < 0 || nghttp2_session_get_outbound_queue_size(raw()) > kMostQueuedFrames) {
        shut_down(result == NGHTTP2_ERR_BAD_CLIENT_MAGIC ? NGHTTP2_PROTOCOL_ERROR : NGHTTP2_ENHANCE_YOUR_CALM);
        co_return;
      }
      wake();
    }
    if (connection_.end() != End::NotYet) co_return;
    co_await connection_.more_input();
  }
}

Task<> Session::write_frames() {
  for (;;) {
    co_await async::end_of_turn();
    send_frames();
    const bool more = send_resets() || connection_.congested();
    if (broken_off_ || (nghttp2_session_want_read(raw()) == 0 && nghttp2_session_want_write(raw()) == 0)) co_return;
    if (!more) {
      co_await work_.wait();
    } else if (!co_await connection_.drained()) {
      co_await async::forever();  // The reader still takes what the peer sent before it went.
    }
  }
}

void Session::send_frames() {
  while (!connection_.congested()) {
    const uint8_t* bytes = nullptr;
    const ssize_t size = nghttp2_session_mem_send(raw(), &bytes);
    if (size < 0) broken_off_ = Failure::Kind::Reset;
    if (size <= 0) return;
    connection_.queue({as_text(bytes, static_cast<size_t>(size))});
  }
}

int Session::send_data(Stream& stream, std::string_view frame_head, size_t size) {
  connection_.queue({frame_head, stream.unsent_.view().substr(0, size)});
  stream.unsent_.consume(size);
  stream.unsent_.release();
  stream.changed_.notify();
  return connection_.congested() ? NGHTTP2_ERR_PAUSE : 0;
}

void Session::reset_when_sent(int32_t id) {
  to_reset_.push_back(id);
  wake();
}

bool Session::send_resets() {
  bool queued = false;
  // nghttp2 sends RST_STREAM ahead of a stream's waiting frames and drops them, so it is held back until they are out.
  std::erase_if(to_reset_, [&](int32_t id) {
    const Stream* stream = find(id);
    if (stream == nullptr || !stream->aborting_) return true;
    if (!stream->has_sent_everything()) return false;
    const Failure how = *stream->aborting_;
    if (!how.whole_connection || has_other_work(*stream)) {
      nghttp2_submit_rst_stream(raw(), NGHTTP2_FLAG_NONE, id, how.code.value_or(NGHTTP2_INTERNAL_ERROR));
    } else if (how.code) {
      shut_down(*how.code);
    } else {
      broken_off_ = how.kind;
    }
    queued = true;
    return true;
  });
  return queued;
}

/// Whether ending the connection would harm a stream that is not going down with it anyway.
bool Session::has_other_work(const Stream& stream) const {
  return std::ranges::any_of(streams_, [&](const auto& entry) {
    const Stream& other = *entry.second;
    const bool doomed = other.aborting_ && other.aborting_->whole_connection;
    return &other != &stream && (!other.has_sent_everything() || (!doomed && !other.released_));
  });
}

Task<bool> Session::settled() {
  while (!settled_ && !ended_) co_await settings_.wait();
  co_return settled_;
}

bool Session::usable() const {
  return !ended_ && connection_.end() == End::NotYet && nghttp2_session_check_request_allowed(raw()) != 0;
}

bool Session::has_room() const {
  const uint32_t allowed = nghttp2_session_get_remote_settings(raw(), NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
  return settled_ && usable() && streams_.size() < std::min(allowed, kMostStreams);
}

std::shared_ptr<Stream> Session::send_request(const Fields& fields, bool with_body) {
  auto stream = std::allocate_shared<Stream>(PoolAllocator<Stream>(), *this);
  const nghttp2_data_provider body = stream->provider();
  stream->id_ = usable() ? nghttp2_submit_request(raw(), nullptr, fields.data(), fields.size(),
                                                  with_body ? &body : nullptr, nullptr)
                         : -1;
  if (stream->id_ < 0) {
    stream->unprocessed_ = true;
    stream->close({.whole_connection = true});
    return stream;
  }
  stream->sends_body_ = with_body;
  stream->heads_unsent_ = 1;
  streams_.emplace(stream->id_, stream);
  wake();
  return stream;
}

Stream* Session::find(int32_t id) const {
  const auto found = streams_.find(id);
  return found == streams_.end() ? nullptr : found->second.get();
}

int Session::on_frame(const nghttp2_frame& frame) {
  const bool ends_stream = (frame.hd.flags & NGHTTP2_FLAG_END_STREAM) != 0;
  if (frame.hd.type == NGHTTP2_HEADERS) return on_headers(frame, ends_stream);
  if (frame.hd.type == NGHTTP2_DATA && ends_stream) {
    if (Stream* stream = find(frame.hd.stream_id)) {
      stream->received_all_ = true;
      stream->changed_.notify();
    }
  } else if (frame.hd.type == NGHTTP2_SETTINGS) {
    settled_ = true;
    settings_.notify();
  } else if (frame.hd.type == NGHTTP2_GOAWAY) {
    goaway_ = frame.goaway.error_code;
  }
  return 0;
}

int Session::on_headers(const nghttp2_frame& frame, bool ends_stream) {
  if (on_request_ && frame.headers.cat == NGHTTP2_HCAT_REQUEST) {
    auto stream = std::allocate_shared<Stream>(PoolAllocator<Stream>(), *this);
    stream->id_ = frame.hd.stream_id;
    stream->received_final_head_ = true;
    stream->received_all_ = ends_stream;
    streams_.emplace(stream->id_, stream);
    on_request_(std::move(stream), arriving_.take_request(ends_stream));
    return 0;
  }
  Stream* stream = find(frame.hd.stream_id);
  if (stream == nullptr) return 0;
  if (stream->received_final_head_) {
    stream->received_tail_.trailers = arriving_.take_trailers();
  } else {
    stream->received_final_head_ = !stream->responses_.emplace_back(arriving_.take_response(ends_stream)).is_interim();
  }
  stream->received_all_ = ends_stream;
  stream->changed_.notify();
  return stream->responses_.size() > kMostWaitingHeads ? NGHTTP2_ERR_CALLBACK_FAILURE : 0;
}

void Session::on_data(int32_t id, std::string_view data) {
  nghttp2_session_consume_connection(raw(), data.size());
  Stream* stream = find(id);
  if (stream == nullptr || stream->released_) {
    nghttp2_session_consume_stream(raw(), id, data.size());
  } else {
    stream->received_.append(data);
    stream->changed_.notify();
  }
}

void Session::on_head_gone(const nghttp2_frame& frame) {
  if (frame.hd.type != NGHTTP2_HEADERS) return;
  if (Stream* stream = find(frame.hd.stream_id)) {
    --stream->heads_unsent_;
    if (stream->heads_unsent_ > 0) stream->changed_.notify();
  }
}

void Session::on_stream_closed(int32_t id, uint32_t code) {
  const auto entry = streams_.extract(id);
  if (entry.empty()) return;
  entry.mapped()->unprocessed_ = goaway_ == 0U && code == NGHTTP2_REFUSED_STREAM;
  entry.mapped()->close({.code = code});
}

}  // namespace mishap::http2
