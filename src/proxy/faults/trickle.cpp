#include <fmt/format.h>

#include "proxy/faults/faults.hpp"
#include "stream/paced_source.hpp"

namespace mishap::proxy {

Task<> apply(const faults::Trickle& trickle, Delivery& delivery, Firing& firing) {
  delivery.client().end_after_response();
  delivery.send_head();
  Pace pace(trickle.bytes_per_second);
  stream::PacedSource body(delivery.body(), pace);
  if (co_await body.has_data()) {
    firing.fire(fmt::format("Trickled at {}/s", format_size(trickle.bytes_per_second)));
  } else {
    firing.let_through((co_await body.read()).failure ? "the origin failed" : "the response has no body");
  }
  co_await delivery.pass_on(body);
}

}  // namespace mishap::proxy
