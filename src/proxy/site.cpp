#include "proxy/site.hpp"

#include "http2/origin.hpp"

namespace mishap::proxy {
namespace {

constexpr size_t kMostIdle = 1024;
constexpr Duration kIdleLimit = 30s;
/// How long a request waits to share a connection that another is making. That one may hang, where its own would not.
constexpr Duration kSharingPatience = 1s;

// A request fails if the origin closes a pooled connection just as it arrives. A client expects that on a connection
// that it is reusing itself, but not on a new one. So a client's first request takes only a connection that is too
// young for any idle timeout, and that the origin has shown it does not close after each response.
constexpr Duration kYoung = 900ms;
constexpr Duration kShownToStayOpen = 25ms;

bool is_sound(const net::Connection& connection) {
  return connection.end() == net::Connection::End::NotYet && !connection.broken() && connection.input().empty();
}

Task<> close_after_sending(std::unique_ptr<net::Connection> connection) { co_await connection->close(); }

}  // namespace

Site::Site(http::Origin origin, std::string server_name, Dialer& dialer, async::TaskGroup& background)
    : origin_(std::move(origin)), server_name_(std::move(server_name)), dialer_(dialer), background_(background) {}

Task<Site::Opened> Site::send(const http::Request& request, ClientTraits client) {
  for (;;) {
    const bool http2 = wants_http2(request, client);
    if (http2) {
      for (const auto& shared : sessions_) {
        if (shared->session().has_room()) co_return shared->send_request(request, origin_);
      }
      if (dialling_.is_shut() && co_await async::within(kSharingPatience, dialling_.opening())) continue;
    } else if (auto link = take_idle(client.fresh)) {
      co_return http1::send_request(std::move(link), *this, request);
    }
    Opened opened = co_await (http2 ? dial_http2(request) : dial_http1(request));
    if (!opened || *opened) co_return opened;
  }
}

bool Site::wants_http2(const http::Request& request, ClientTraits client) const {
  if (speaks_ != Speaks::Either) return speaks_ == Speaks::OnlyHttp2;
  // Without TLS nothing is negotiated, so HTTP/2 is tried only where the client has shown that it expects it.
  return request.version == http::Version::Http2 && (origin_.tls || !client.tls || request.is_grpc());
}

std::unique_ptr<http1::OriginLink> Site::take_idle(bool fresh_client) {
  const Clock::time_point now = fresh_client ? Clock::now() : Clock::time_point();
  for (size_t i = idle_.size(); i-- > 0;) {
    const Duration age = now - idle_[i].since;
    if (fresh_client && age > kYoung) break;
    if (fresh_client && idle_[i].link->requests == 1 && age < kShownToStayOpen) continue;
    std::unique_ptr<http1::OriginLink> link = std::move(idle_[i].link);
    idle_.erase(idle_.begin() + static_cast<ptrdiff_t>(i));
    if (is_sound(*link->connection)) return link;
  }
  return nullptr;
}

void Site::take_back(std::unique_ptr<http1::OriginLink> link, bool reusable) {
  net::Connection& connection = *link->connection;
  if (reusable && is_sound(connection) && idle_.size() < kMostIdle) {
    connection.rest();
    idle_.push_back({.link = std::move(link), .since = Clock::now()});
  } else if (connection.unsent() != 0 && !connection.broken()) {
    background_.spawn(close_after_sending(std::move(link->connection)));
  }
}

Task<Site::Opened> Site::dial_http1(const http::Request& request) {
  if (!origin_.tls) {
    auto link = co_await dialer_.connect_for_requests(origin_);
    if (!link) co_return fail(link.error());
    co_return http1::send_request(std::move(*link), *this, request);
  }
  auto connection = co_await dialer_.connect(origin_);
  if (!connection) co_return fail(connection.error());
  const std::array protocols{net::kHttp1Protocol};
  if (const auto secured = co_await dialer_.secure(**connection, origin_, server_name_, protocols); !secured) {
    if (!(*connection)->tls()->protocol_refused() || speaks_ != Speaks::Either) co_return fail(secured.error());
    speaks_ = Speaks::OnlyHttp2;
    co_return nullptr;
  }
  co_return http1::send_request(std::make_unique<http1::OriginLink>(std::move(*connection)), *this, request);
}

Task<Site::Opened> Site::dial_http2(const http::Request& request) {
  const async::Gate::Shut dialling(dialling_);
  auto connection = co_await dialer_.connect(origin_);
  if (!connection) co_return fail(connection.error());
  if (origin_.tls) {
    const std::array protocols{net::kHttp2Protocol, net::kHttp1Protocol};
    if (const auto secured = co_await dialer_.secure(**connection, origin_, server_name_, protocols); !secured)
      co_return fail(secured.error());
    if ((*connection)->tls()->protocol() != net::kHttp2Protocol) {
      speaks_ = Speaks::OnlyHttp1;
      co_return http1::send_request(std::make_unique<http1::OriginLink>(std::move(*connection)), *this, request);
    }
  }
  const auto shared = std::make_shared<http2::OriginSession>(std::move(*connection));
  background_.spawn(http2::OriginSession::run(shared));
  // Until the origin's settings are known the session has no room, but it is listed so that the sweep can close it.
  sessions_.push_back(shared);
  if (co_await shared->session().settled()) co_return shared->send_request(request, origin_);
  if (!origin_.tls && shared->session().heard_from_peer()) {
    speaks_ = Speaks::OnlyHttp1;
    co_return nullptr;
  }
  const net::TlsSession* tls = shared->connection().tls();
  if (tls != nullptr && !tls->error().empty()) co_return fail(explain_tls_failure(origin_, tls->error()));
  co_return fail(origin_.host_port() + " closed the connection before HTTP/2 had started");
}

bool Site::sweep(Clock::time_point now) {
  std::erase_if(idle_,
                [&](const Idle& idle) { return now - idle.since > kIdleLimit || !is_sound(*idle.link->connection); });
  const bool check_sessions = now - sessions_checked_ > kIdleLimit;
  if (check_sessions) sessions_checked_ = now;
  std::erase_if(sessions_, [&](const auto& shared) {
    if (check_sessions && shared->lay_idle()) shared->session().shut_down();
    return !shared->session().usable();
  });
  // The next server on this port may be another.
  const bool empty = idle_.empty() && sessions_.empty();
  if (empty && check_sessions) speaks_ = Speaks::Either;
  return empty;
}

}  // namespace mishap::proxy
