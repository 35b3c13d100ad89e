#pragma once

#include <functional>

#include "proxy/upstream.hpp"

namespace mishap::proxy {

/// Answers in an origin's place, once it has the whole request. Faults act on its response as on any other.
class LocalUpstream final : public Upstream {
 public:
  /// It is given at most a little more of a body than this.
  static constexpr size_t kLargestRequest = 64 * kMiB;
  using Answer = std::function<http::WholeResponse(const http::Request& request, std::string_view body)>;

  LocalUpstream(http::Origin origin, Answer answer) : origin_(std::move(origin)), answer_(std::move(answer)) {}

  const http::Origin& origin() const override { return origin_; }
  Task<Opened> send(const http::Request& request, ClientTraits client) override;

 private:
  http::Origin origin_;
  Answer answer_;
};

}  // namespace mishap::proxy
