#include <fmt/format.h>

#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

constexpr const char* kNotHeld = "the body was not held that far";

std::string describe(uint64_t kept, uint64_t total) { return fmt::format("Truncated to {} of {} bytes", kept, total); }

/// With the length known and nothing to decode, no part of the body needs to be held.
Task<> truncate_in_passing(uint64_t kept, uint64_t total, Delivery& delivery, Firing& firing) {
  firing.fire(describe(kept, total));
  delivery.head().set_body_size(kept);
  delivery.send_head();
  delivery.head().body_size = total;
  if (co_await delivery.pass_until({.count = kept}, firing)) delivery.finish({});
}

/// With a number of bytes and nothing to decode, the rest of the body need not be waited for.
Task<> truncate_stream(size_t kept, Delivery& delivery, Firing& firing) {
  firing.note_holding(true);
  const std::string_view start = co_await delivery.peek(kept + 1);
  firing.note_holding(false);
  if (start.size() <= kept)
    co_return co_await delivery.let_through(firing, delivery.holds_all() ? "the body is too short" : kNotHeld);
  firing.fire(delivery.holds_all() ? describe(kept, start.size()) : fmt::format("Truncated to {} bytes", kept));
  co_await delivery.send_content(start.substr(0, kept));
}

}  // namespace

Task<> apply(const faults::Truncate& truncate, Delivery& delivery, Firing& firing) {
  if (delivery.head().switches_protocols())
    co_return co_await delivery.let_through(firing, "an open socket has no length");
  const bool plain = !delivery.head().headers.has("content-encoding");
  if (const auto total = delivery.head().body_size; total && plain) {
    const uint64_t kept = truncate.to.of(*total);
    co_return co_await (kept < *total ? truncate_in_passing(kept, *total, delivery, firing)
                                      : delivery.let_through(firing, "the body is too short"));
  }
  if (plain && !truncate.to.fraction && truncate.to.bytes < stream::kMostHeld)
    co_return co_await truncate_stream(truncate.to.bytes, delivery, firing);
  auto content = co_await delivery.hold_content(/*need_whole=*/false, firing);
  if (!content) co_return co_await delivery.let_through(firing, content.error());
  const uint64_t kept = truncate.to.of(content->size());
  if (kept == content->size() && !delivery.holds_all()) co_return co_await delivery.let_through(firing, kNotHeld);
  if (kept == content->size())
    co_return co_await delivery.let_through(firing, kept == 0 ? "the response has no body" : "the body is too short");
  firing.fire(describe(kept, content->size()));
  co_await delivery.send_content(content->substr(0, kept));
}

}  // namespace mishap::proxy
