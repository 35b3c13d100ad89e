#pragma once

#include <memory>

#include "base/pace.hpp"
#include "proxy/upstream.hpp"
#include "stream/held_body.hpp"

namespace mishap::proxy {

/// Why there is no response to pass on.
struct Unanswered {
  stream::Failure failure;
  /// The request never left mishap.
  bool unreachable = false;
  /// For the user; empty if the client can see the cause for itself.
  std::string problem;
};

/// The origin's half of an exchange. It sends the request while the response comes back, side by side.
class Forwarder : Pinned {
 public:
  Forwarder(stream::ClientStream& client, ClientTraits traits, Budget& budget);

  /// The request's body, which may be held before it is sent.
  stream::HeldBody& request_body() { return request_body_; }
  /// Tells a client that waits for it to send the body. The origin's own 100 is then not passed on.
  void invite_body();

  /// Makes the request wait before it goes, and its body keep to `pace` if that is not null.
  void slow_down(Duration latency, Pace* pace) {
    latency_ = latency;
    pace_ = pace;
  }

  /// Sends the request and waits for the final head. Other interim heads than 100 go to the client only if
  /// `with_hints`.
  Task<std::expected<http::Response, Unanswered>> fetch_head(Upstream& upstream, bool with_hints);
  stream::Source& response_body() { return origin_->response_body(); }
  /// After a 101: passes what the client sends to the origin. Call it once the client has been sent the head.
  void relay_upgraded_input();
  /// An origin may answer before it has the whole request.
  bool is_uploading() const { return uploading_; }
  Task<> finish_upload();
  /// Lets go of the origin, whatever state it is in.
  void abandon();

  /// Whether the client's half-close can be passed on, leaving the origin to decide what it means.
  bool can_half_close() const { return origin_ && origin_->can_half_close(); }
  void half_close();
  void abort(stream::Failure how);

 private:
  void start_upload();
  Task<> upload(stream::Source& from);
  Task<std::expected<http::Response, stream::NoResponse>> read_final_head(bool with_hints);

  stream::ClientStream& client_;
  ClientTraits traits_;
  stream::HeldBody request_body_;
  Duration latency_{};
  Pace* pace_ = nullptr;
  std::unique_ptr<stream::Source> paced_body_;
  std::unique_ptr<stream::OriginStream> origin_;
  Task<> upload_;
  bool uploading_ = false;
  bool upgraded_ = false;
  bool invited_ = false;
  bool half_closed_ = false;
};

}  // namespace mishap::proxy
