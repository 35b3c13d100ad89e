#pragma once

#include "proxy/faults/delivery.hpp"

namespace mishap::proxy {

/// The events of a response, ready to be counted.
class EventStream {
 public:
  /// Fails, with the reason, for any other kind of response. Changes the head if the body must be encoded anew.
  static Result<EventStream> of(http::Response& head);

  Mark after(uint64_t events) {
    return {.count = events, .events = scanner_.get(), .coding = coding_.is_identity() ? nullptr : &coding_};
  }
  http::EventScanner::Farewell farewell(bool failed) const { return scanner_->farewell(failed); }
  /// Ends the stream properly, after what has been sent.
  void end_with(http::EventScanner::Farewell farewell, Delivery& delivery);

 private:
  EventStream(std::unique_ptr<http::EventScanner> scanner, http::ContentCoding coding)
      : scanner_(std::move(scanner)), coding_(std::move(coding)) {}

  std::unique_ptr<http::EventScanner> scanner_;
  http::ContentCoding coding_;
};

}  // namespace mishap::proxy
