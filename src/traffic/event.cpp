#include "traffic/event.hpp"

#include <fmt/format.h>

#include "traffic/redact.hpp"

namespace mishap::traffic {

constexpr size_t kLongestTarget = 2 * kKiB;

RequestLine::RequestLine(uint64_t number, const faults::Subject& subject)
    : number_(number),
      method_(shorten(subject.request().method, 32)),
      origin_(subject.origin()),
      target_(shorten(subject.request().target, kLongestTarget)) {}

RequestLine::RequestLine(uint64_t number, faults::Layer layer, const http::Origin& destination)
    : layer_(layer),
      number_(number),
      method_(layer == faults::Layer::Handshake ? "TLS" : "TCP"),
      origin_(destination) {}

std::string RequestLine::path() const { return redact(http::percent_decode(http::path_of(target_))); }

std::string RequestLine::url() const {
  return layer_ == faults::Layer::Request ? origin_.url() + redact(target_) : origin_.host_port();
}

std::string Event::result() const {
  if (!fired) return fmt::format("Let through ({})", detail);
  if (!detail.empty()) return detail;
  const std::string what = faults::describe(fault->action);
  return fault->is<faults::Compose>() ? fmt::format("Answered {}, {}", status, what) : "Answered " + what;
}

}  // namespace mishap::traffic
