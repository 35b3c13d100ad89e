#pragma once

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "http2/fields.hpp"
#include "http2/stream.hpp"
#include "net/connection.hpp"

namespace mishap::http2 {

/// One HTTP/2 connection, on either side. nghttp2's callbacks only change state and notify; coroutines run later.
class Session : Pinned {
 public:
  using OnRequest = std::function<void(std::shared_ptr<Stream>, http::Request)>;

  /// With `on_request` it is the server; without, the client.
  explicit Session(net::Connection& connection, OnRequest on_request = nullptr);
  ~Session();

  /// Reads and writes until the connection ends or should. Then fails the open streams, and says how to end it.
  Task<stream::Failure::Kind> run();
  /// Says goodbye with GOAWAY, after which run() returns.
  void shut_down(uint32_t code = NGHTTP2_NO_ERROR);

  /// Waits for the peer's first SETTINGS. False if the session ended before.
  Task<bool> settled();
  bool heard_from_peer() const { return heard_from_peer_; }
  /// Whether it will ever take another request, and whether it does now.
  bool usable() const;
  bool has_room() const;
  size_t open_streams() const { return streams_.size(); }
  std::shared_ptr<Stream> send_request(const Fields& fields, bool with_body);

 private:
  friend class Stream;
  static const nghttp2_session_callbacks* callbacks();

  nghttp2_session* raw() const { return session_.get(); }
  void wake() { work_.notify(); }
  void reset_when_sent(int32_t id);

  Task<> read_frames();
  Task<> write_frames();
  /// Stops early if the connection is congested.
  void send_frames();
  /// True if that left something to send.
  bool send_resets();
  bool has_other_work(const Stream& stream) const;
  void end(stream::Failure how);

  Stream* find(int32_t id) const;
  int on_frame(const nghttp2_frame& frame);
  int on_headers(const nghttp2_frame& frame, bool ends_stream);
  void on_data(int32_t id, std::string_view data);
  void on_head_gone(const nghttp2_frame& frame);
  void on_stream_closed(int32_t id, uint32_t code);
  int send_data(Stream& stream, std::string_view frame_head, size_t size);

  net::Connection& connection_;
  OnRequest on_request_;
  Handle<nghttp2_session, nghttp2_session_del> session_;
  std::unordered_map<int32_t, std::shared_ptr<Stream>, std::hash<int32_t>, std::equal_to<>,
                     PoolAllocator<std::pair<const int32_t, std::shared_ptr<Stream>>>>
      streams_;
  std::vector<int32_t> to_reset_;
  HeaderBlock arriving_;
  async::Signal work_;
  async::Signal settings_;
  /// The error code of the peer's GOAWAY.
  std::optional<uint32_t> goaway_;
  /// Set when this side gives up on the connection without a word.
  std::optional<stream::Failure::Kind> broken_off_;
  bool heard_from_peer_ = false;
  bool settled_ = false;
  bool ended_ = false;
};

}  // namespace mishap::http2
