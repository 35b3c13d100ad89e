#pragma once

#include <memory>
#include <vector>

#include "async/gate.hpp"
#include "async/task_group.hpp"
#include "proxy/dialer.hpp"
#include "proxy/upstream.hpp"

namespace mishap::http2 {
class OriginSession;
}

namespace mishap::proxy {

/// One worker's connections to one origin.
class Site final : public Upstream, http1::LinkOwner {
 public:
  /// `background` runs the connections that outlast an exchange.
  Site(http::Origin origin, std::string server_name, Dialer& dialer, async::TaskGroup& background);

  const http::Origin& origin() const override { return origin_; }
  /// Whether --offline forbids dialling it.
  bool is_off_limits() const { return off_limits_; }

  /// Uses the client's own protocol where the origin speaks it.
  Task<Opened> send(const http::Request& request, ClientTraits client) override;

  /// Closes connections that have ended or lain idle for long. True if none is left.
  bool sweep(Clock::time_point now);

 private:
  enum class Speaks : uint8_t { Either, OnlyHttp1, OnlyHttp2 };
  struct Idle {
    std::unique_ptr<http1::OriginLink> link;
    Clock::time_point since;
  };

  bool wants_http2(const http::Request& request, ClientTraits client) const;
  std::unique_ptr<http1::OriginLink> take_idle(bool fresh_client);
  void take_back(std::unique_ptr<http1::OriginLink> link, bool reusable) override;
  /// Each gives null if the origin turns out to speak only the other protocol.
  Task<Opened> dial_http1(const http::Request& request);
  Task<Opened> dial_http2(const http::Request& request);

  http::Origin origin_;
  std::string server_name_;
  Dialer& dialer_;
  async::TaskGroup& background_;
  bool off_limits_ = dialer_.routes().is_off_limits(origin_);
  Speaks speaks_ = Speaks::Either;
  /// The latest to have been used is last.
  std::vector<Idle> idle_;
  std::vector<std::shared_ptr<http2::OriginSession>> sessions_;
  Clock::time_point sessions_checked_ = Clock::now();
  /// Held while an HTTP/2 connection is being made, which others wait to share.
  async::Gate dialling_;
};

}  // namespace mishap::proxy
