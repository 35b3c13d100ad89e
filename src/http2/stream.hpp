#pragma once

#include <nghttp2/nghttp2.h>

#include <memory>
#include <vector>

#include "async/loop.hpp"
#include "base/buffer.hpp"
#include "stream/stream.hpp"

namespace mishap::http2 {

class Session;

/// One stream of a session, on either side: what it has received is the Source, and what it sends is the Sink.
/// The session and the exchange share it, since either may end first.
class Stream final : public stream::Source, public stream::Sink {
 public:
  explicit Stream(Session& session) : session_(&session) {}

  Task<stream::Piece> read() override;
  const stream::Tail& tail() const override { return received_tail_; }
  void write(std::string_view data, uint64_t chunk_left) override;
  Task<bool> drained() override;
  void finish(const stream::Tail& tail) override;

  void send_response(const http::Response& head, bool with_body);
  /// Resets the stream once what has been written is sent.
  void abort(stream::Failure how);
  /// Resets it without sending the rest.
  void abort_now(stream::Failure how);
  /// The exchange is over: whatever else arrives is dropped.
  void release();

  /// The next response head that has arrived, if any.
  std::optional<http::Response> take_response();
  bool received_all() const { return received_all_; }
  bool finished() const { return finished_; }
  /// How it ended, once it is closed. A stream that closed in good order has the code NO_ERROR.
  const std::optional<stream::Failure>& closure() const { return closure_; }
  /// The peer said with GOAWAY that it had not acted on the stream.
  bool unprocessed() const { return unprocessed_; }
  async::Wait change() { return changed_.wait(); }

 private:
  friend class Session;

  nghttp2_data_provider provider();
  ssize_t next_frame(size_t room, uint32_t& flags);
  void resume_sending();
  void return_window(size_t bytes);
  Task<> progress();
  void close(stream::Failure how);
  bool has_sent_everything() const { return heads_unsent_ == 0 && unsent_.empty(); }

  /// Null once the stream is closed.
  Session* session_;
  int32_t id_ = 0;
  async::Signal changed_;

  PooledVector<http::Response> responses_;
  Buffer received_;
  stream::Tail received_tail_;
  /// Bytes that were read, and whose window goes back when the reader comes for more.
  size_t window_owed_ = 0;
  bool received_final_head_ = false;
  bool received_all_ = false;
  bool released_ = false;

  Buffer unsent_;
  http::Headers unsent_trailers_;
  int heads_unsent_ = 0;
  bool sends_body_ = false;
  bool deferred_ = false;
  bool finished_ = false;
  std::optional<stream::Failure> aborting_;

  std::optional<stream::Failure> closure_;
  bool unprocessed_ = false;
};

}  // namespace mishap::http2
