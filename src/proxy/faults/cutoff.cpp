#include "llm/provider.hpp"
#include "proxy/faults/event_stream.hpp"
#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

using Cut = faults::Cutoff::Cut;

std::string vendors_error_event(const http::Request& request, uint64_t events_sent) {
  const std::string path = http::decoded_path_of(request.target);
  const llm::Provider& provider = llm::provider_by_path(path);
  return provider.error_event(provider.read(path, {}, 0, events_sent), events_sent);
}

}  // namespace

Task<> apply(const faults::Cutoff& cutoff, Delivery& delivery, Firing& firing) {
  auto events = EventStream::of(delivery.head());
  if (!events) co_return co_await delivery.let_through(firing, events.error());
  if (cutoff.cut != Cut::Abrupt && delivery.head().body_size) delivery.head().set_body_size(std::nullopt);
  if (!co_await delivery.pass_until(events->after(cutoff.events), firing)) co_return;
  const std::string after = " after " + counted(cutoff.events, "event");
  if (cutoff.cut == Cut::Abrupt) {
    firing.fire_failure("Connection dropped" + after);
    co_return delivery.client().abort(stream::Failure::closed());
  }
  const bool failed = cutoff.cut == Cut::Error;
  firing.fire((failed ? "Stream ended with an error" : "Stream ended") + after);
  auto farewell = events->farewell(failed);
  if (failed && farewell.bytes.empty() && farewell.trailers.empty())
    farewell.bytes = vendors_error_event(delivery.client().request(), cutoff.events);
  events->end_with(std::move(farewell), delivery);
}

}  // namespace mishap::proxy
