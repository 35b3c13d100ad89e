#include "proxy/client_session.hpp"

#include <fmt/format.h>

#include "http1/server.hpp"
#include "http2/server.hpp"
#include "proxy/router.hpp"
#include "proxy/sniff.hpp"
#include "tcp/relay.hpp"

namespace mishap::proxy {
namespace {

using End = net::Connection::End;

constexpr std::string_view kTunnelOpen = "HTTP/1.1 200 Connection established\r\n\r\n";
/// A client that is silent in a tunnel for this long may be waiting for the server to speak first.
constexpr Duration kSilence = 300ms;
constexpr uint16_t kHttpPort = 80;
constexpr uint16_t kHttpsPort = 443;

class ClientSession : Pinned {
 public:
  ClientSession(Context& context, Descriptor socket)
      : context_(context), client_(std::move(socket)), router_(context, client_) {}

  Task<> serve_proxy();
  Task<> serve_forward(const Forward& forward);

 private:
  Task<> serve_http(Protocol protocol);
  Task<> serve_tunnel(http::Origin origin);
  bool should_decrypt(const http::Origin& origin) const;
  Task<bool> accept_tls(const std::string& host);
  /// Finds out what a tunnel carries. If the origin speaks first, `dialled` is the connection on which it did.
  Task<Protocol> await_first_speaker(const http::Origin& origin, std::unique_ptr<net::Connection>& dialled);
  Task<> await_greeting(const http::Origin& origin, std::unique_ptr<net::Connection>& dialled);
  /// Dials for a relay, with TLS if the client's has been decrypted.
  Task<Dialer::Dialled> dial(http::Origin origin);
  Task<> relay(const http::Origin& origin, std::unique_ptr<net::Connection> dialled, bool announced);
  Task<> client_reset();
  Task<> wanted_decrypted(const http::Origin& origin);
  static Task<> never() { co_await async::forever(); }
  Task<> turn_away(std::string_view why) {
    router_.on_refused(why);
    return http1::refuse(client_, 400, why);
  }

  Context& context_;
  net::Connection client_;
  Router router_;
};

Task<> ClientSession::serve_proxy() {
  co_await first_sign_of_life(client_);
  if (client_.input().starts_with(http2::kPrefaceStart)) co_return co_await http2::serve(client_, router_);
  std::unique_ptr<http::Request> connect = co_await http1::serve(client_, router_);
  if (!connect) co_return;
  if (!context_.shared.access.authorizes(*connect)) co_return co_await http1::refuse(client_, Access::challenge());
  const http::UrlParts parts = http::split_url(connect->target);
  auto origin = parts.port.empty() || parts.authority != connect->target ? std::nullopt : http::Origin::from(parts);
  connect.reset();
  co_await (origin ? serve_tunnel(std::move(*origin)) : turn_away("CONNECT takes host:port"));
}

Task<> ClientSession::serve_forward(const Forward& forward) {
  Protocol protocol = co_await sniff(client_);
  if (protocol == Protocol::Tls) {
    if (!co_await accept_tls(forward.listen.host())) co_return;
    protocol = co_await sniff(client_);
  }
  router_.forward_to(forward);
  co_await serve_http(protocol);
}

Task<> ClientSession::serve_http(Protocol protocol) {
  if (protocol == Protocol::Http2) co_return co_await http2::serve(client_, router_);
  if (co_await http1::serve(client_, router_)) co_await turn_away("CONNECT works only on the proxy's own port");
}

bool ClientSession::should_decrypt(const http::Origin& origin) const {
  const bool wanted = context_.shared.decrypt_all || context_.snapshot->could_match(origin) ||
                      context_.shared.routes.is_off_limits(origin);
  return wanted && std::ranges::none_of(context_.shared.no_decrypt,
                                        [&](const faults::UrlPattern& pattern) { return pattern.matches(origin); });
}

Task<> ClientSession::serve_tunnel(http::Origin origin) {
  if (const Forward* forward = context_.shared.forward_at(origin)) {
    client_.write(kTunnelOpen);
    co_return co_await serve_forward(*forward);
  }
  origin.tls = origin.port != kHttpPort;  // A guess, which picks the parent proxy, until the client shows.
  if (!should_decrypt(origin)) co_return co_await relay(origin, nullptr, /*announced=*/false);
  client_.write(kTunnelOpen);
  std::unique_ptr<net::Connection> dialled;
  Protocol protocol = co_await await_first_speaker(origin, dialled);
  if (protocol == Protocol::Tls) {
    if (!co_await accept_tls(origin.host)) co_return;
    protocol = co_await await_first_speaker(origin, dialled);
  }
  if (protocol == Protocol::Http1 || protocol == Protocol::Http2) {
    origin.tls = client_.tls() != nullptr;
    router_.enter_tunnel(origin);
    co_await serve_http(protocol);
  } else if (protocol != Protocol::Nothing) {
    co_await relay(origin, std::move(dialled), /*announced=*/true);
  } else {
    co_await client_.close();
  }
}

Task<bool> ClientSession::accept_tls(const std::string& host) {
  const auto secured = co_await client_.secure(context_.tls.session(host));
  if (secured) co_return true;
  context_.shared.journal.note_problem(
      fmt::format("a client gave up on TLS for {0} ({1}); if it pins certificates or names its own CA file, have it "
                  "trust $MISHAP_CA_BUNDLE, or use --no-decrypt {0}",
                  client_.tls()->server_name(), secured.error()));
  co_await client_.close();
  co_return false;
}

Task<Protocol> ClientSession::await_first_speaker(const http::Origin& origin,
                                                  std::unique_ptr<net::Connection>& dialled) {
  if (!co_await async::until(first_sign_of_life(client_), await_greeting(origin, dialled))) co_return Protocol::Other;
  const Protocol protocol = co_await sniff(client_);
  if (protocol != Protocol::Other) dialled.reset();
  co_return protocol;
}

Task<> ClientSession::await_greeting(const http::Origin& origin, std::unique_ptr<net::Connection>& dialled) {
  const std::string_view agreed = client_.tls() != nullptr ? client_.tls()->protocol() : "";
  const bool surely_http = origin.port == kHttpPort || origin.port == kHttpsPort || agreed == net::kHttp1Protocol ||
                           agreed == net::kHttp2Protocol;
  if (!surely_http) {
    co_await async::sleep(kSilence);
    dialled = (co_await dial(origin)).value_or(nullptr);
    if (dialled) co_await first_sign_of_life(*dialled);
    if (dialled && !dialled->input().empty()) co_return;
    dialled.reset();  // The client may yet send a request that needs no origin.
  }
  co_await async::forever();
}

Task<Dialer::Dialled> ClientSession::dial(http::Origin origin) {
  Dialer::Dialled connection = co_await context_.dialer.connect(origin);
  if (!connection || client_.tls() == nullptr) co_return connection;
  const std::array agreed{client_.tls()->protocol()};
  const auto secured = co_await context_.dialer.secure(**connection, origin, client_.tls()->server_name(),
                                                       std::span(agreed).first(agreed[0].empty() ? 0 : 1));
  if (!secured) co_return fail(secured.error());
  co_return connection;
}

Task<> ClientSession::client_reset() {
  co_await client_.ended();
  if (client_.end() != End::Reset) co_await async::forever();
}

Task<> ClientSession::relay(const http::Origin& origin, std::unique_ptr<net::Connection> dialled, bool announced) {
  context_.shared.journal.count_tunnel(origin);
  if (!dialled) {
    auto outcome = co_await async::until(dial(origin), client_reset());
    if (!outcome) co_return;
    if (!*outcome) {
      context_.shared.journal.note_problem(outcome->error());
      co_return co_await (announced ? client_.reset() : http1::refuse(client_, 502, outcome->error()));
    }
    dialled = std::move(**outcome);
  }
  if (!announced) client_.write(kTunnelOpen);
  // Once something could match it, closing makes the client come back with a connection that can be decrypted.
  co_await async::until(tcp::relay(client_, *dialled), announced ? never() : wanted_decrypted(origin));
}

Task<> ClientSession::wanted_decrypted(const http::Origin& origin) {
  while (!should_decrypt(origin)) co_await context_.switched.wait();
}

}  // namespace

Task<> serve_client(Context& context, const Listener& listener, Descriptor socket) {
  ClientSession session(context, std::move(socket));
  co_await (listener.forward ? session.serve_forward(*listener.forward) : session.serve_proxy());
}

}  // namespace mishap::proxy
