#include "proxy/faults/event_stream.hpp"

namespace mishap::proxy {

Result<EventStream> EventStream::of(http::Response& head) {
  auto scanner = http::EventScanner::for_response(head);
  if (!scanner) return fail("the response is not a stream of events");
  auto coding = http::ContentCoding::of(head.headers);
  if (!coding) return fail("the stream cannot be read: " + coding.error());
  if (!coding->is_identity()) head.set_body_size(std::nullopt);
  return EventStream(std::move(scanner), std::move(*coding));
}

void EventStream::end_with(http::EventScanner::Farewell farewell, Delivery& delivery) {
  delivery.write(coding_.encode(farewell.bytes, /*last=*/true));
  delivery.finish({.trailers = std::move(farewell.trailers)});
}

}  // namespace mishap::proxy
