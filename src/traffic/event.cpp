#include "traffic/event.hpp"

#include <fmt/format.h>

#include "http/redact.hpp"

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

RequestLine::RequestLine(uint64_t pid, faults::Call call, std::string_view subject)
    : layer_(faults::Layer::Syscall),
      number_(pid),
      method_(faults::name_of(call)),
      target_(shorten(subject, kLongestTarget)) {}

std::string RequestLine::label() const {
  return fmt::format("{}{}",
                     layer_ == faults::Layer::Request   ? "#"
                     : layer_ == faults::Layer::Syscall ? "pid "
                                                        : "c",
                     number_);
}

std::string RequestLine::path() const {
  if (layer_ == faults::Layer::Syscall) return target_.starts_with('/') ? target_ : "";
  return http::redact(http::decoded_path_of(target_));
}

std::string RequestLine::url() const {
  if (layer_ == faults::Layer::Syscall) return target_;
  return layer_ == faults::Layer::Request ? origin_.url() + http::redact(target_) : origin_.host_port();
}

std::string Event::result() const {
  if (!fired) return fmt::format("Let through ({})", detail);
  if (!detail.empty()) return detail;
  const std::string what = faults::describe(fault->action);
  if (fault->is<faults::Errno>()) return "Failed with " + what;
  return fault->is<faults::Compose>() ? fmt::format("Answered {}, {}", status, what) : "Answered " + what;
}

}  // namespace mishap::traffic
