#pragma once

#include "http/coding.hpp"
#include "http/events.hpp"
#include "stream/held_body.hpp"
#include "traffic/firing.hpp"

namespace mishap::proxy {

using traffic::Firing;

/// A place in a body: after so many bytes, or so many events.
struct Mark {
  uint64_t count = 0;
  /// Null to count bytes.
  http::EventScanner* events = nullptr;
  /// If given, the count is of the decoded body, and what is sent is encoded anew.
  http::ContentCoding* coding = nullptr;
};

/// The origin's response on its way to the client, with the steps that faults are made of.
class Delivery : Pinned {
 public:
  Delivery(stream::ClientStream& client, http::Response& head, stream::Source& body, Budget& budget)
      : client_(client), head_(head), source_(&body), budget_(budget), memory_(budget) {}

  stream::ClientStream& client() { return client_; }
  /// May be changed until it is sent.
  http::Response& head() { return head_; }
  stream::Source& body() { return *source_; }
  /// Whether the client has been sent a response with a proper end.
  bool complete() const { return complete_; }

  /// Does nothing the second time.
  void send_head();
  void write(std::string_view data, uint64_t chunk_left = 0) { client_.response_body().write(data, chunk_left); }
  Task<bool> drained() { return client_.response_body().drained(); }
  void finish(const stream::Tail& tail);
  /// Ends the response as the origin's last piece did: properly, or with its failure.
  void end_like(const stream::Piece& last);

  /// Sends all that has not been sent, unchanged.
  Task<> pass_on() { return pass_on(body()); }
  /// The same, through something that reads from body().
  Task<> pass_on(stream::Source& source);
  Task<> let_through(Firing& firing, std::string why);

  /// Reads ahead, within stream::kMostHeld and kLongestHold; body() still gives it all. Fails with the reason if the
  /// origin or the memory does, or if `need_whole` and the body goes on.
  Task<Result<std::string_view>> hold(bool need_whole, Firing& firing);
  /// Like hold(), but gives the body decoded.
  Task<Result<std::string_view>> hold_content(bool need_whole, Firing& firing);
  /// After hold_content(): sends `content` as the whole body, encoded as the origin's was, with a length to match.
  Task<> send_content(std::string_view content);
  /// Reads ahead until there are `count` bytes to look at, or the body has ended.
  Task<std::string_view> peek(size_t count);
  /// Whether reading ahead has reached the body's proper end.
  bool holds_all() const { return held_ && held_->is_whole(); }

  /// Sends the body up to the mark. If it ends first, so does the response, the fault is let through, and this is
  /// false.
  Task<bool> pass_until(Mark mark, Firing& firing);

 private:
  stream::HeldBody& held_body();
  Task<bool> has_more(Mark mark, Firing& firing);
  void end_short(const stream::Piece& last, Mark mark, Firing& firing);

  stream::ClientStream& client_;
  http::Response& head_;
  stream::Source* source_;
  Budget& budget_;
  std::unique_ptr<stream::HeldBody> held_;
  http::ContentCoding coding_;
  std::string decoded_;
  Reservation memory_;
  bool head_sent_ = false;
  bool complete_ = false;
};

}  // namespace mishap::proxy
