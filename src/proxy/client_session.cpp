#include "proxy/client_session.hpp"

#include <fmt/format.h>

#include "http1/server.hpp"
#include "http2/server.hpp"
#include "proxy/faulted_connection.hpp"
#include "proxy/handshake.hpp"
#include "proxy/router.hpp"
#include "proxy/sniff.hpp"

namespace mishap::proxy {
namespace {

constexpr std::string_view kTunnelOpen = "HTTP/1.1 200 Connection established\r\n\r\n";
/// A client that is silent in a tunnel for this long may be waiting for the server to speak first.
constexpr Duration kSilence = 300ms;
/// If the origin is down or has closed, the client has this much longer to send a request that needs no origin.
constexpr Duration kLastChance = 2s;
constexpr uint16_t kHttpPort = 80;
constexpr uint16_t kHttpsPort = 443;

class ClientSession : Pinned {
 public:
  /// `faulted` is set once the connection has a destination. It may have data to deliver when the session is over.
  ClientSession(Context& context, Descriptor socket, ClientProcess& process,
                std::unique_ptr<FaultedConnection>& faulted)
      : context_(context),
        client_(std::move(socket)),
        process_(process),
        router_(context, client_, process),
        faulted_(faulted) {}

  Task<> serve_proxy();
  Task<> serve_forward(const Forward& forward);
  Task<> serve_detour();

 private:
  Task<> serve_http(Protocol protocol);
  Task<> serve_tunnel(http::Origin origin);
  /// Serves a tunnel that is open, by what it turns out to carry.
  Task<> look_inside(http::Origin origin, bool detoured);
  bool should_decrypt(const http::Origin& origin) const;
  void head_for(faults::Endpoint endpoint) {
    faulted_ = std::make_unique<FaultedConnection>(
        context_, std::make_shared<const faults::Endpoint>(std::move(endpoint)), process_);
  }
  /// Finds out what a tunnel carries. If the origin speaks or closes first, `dialled` is the connection on which it
  /// did.
  Task<Protocol> await_first_speaker(const http::Origin& origin, std::unique_ptr<net::Connection>& dialled);
  Task<> await_greeting(const http::Origin& origin, std::unique_ptr<net::Connection>& dialled);
  /// Dials for a relay, with TLS if the client's has been decrypted.
  Task<Dialer::Dialled> dial(http::Origin origin);
  Task<> relay(const http::Origin& origin, std::unique_ptr<net::Connection> dialled, bool announced);
  Task<> wanted_decrypted(const http::Origin& origin);
  static Task<> never() { co_await async::forever(); }
  Task<> turn_away(std::string_view why) {
    router_.on_refused(why);
    return http1::refuse(client_, 400, why);
  }

  Context& context_;
  net::Connection client_;
  ClientProcess& process_;
  Router router_;
  std::unique_ptr<FaultedConnection>& faulted_;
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
  if (!origin) co_return co_await turn_away("CONNECT takes host:port");
  co_await serve_tunnel(std::move(*origin));
}

Task<> ClientSession::serve_forward(const Forward& forward) {
  head_for(forward.endpoint());
  faulted_->go_beneath(client_);
  Protocol protocol = co_await sniff(client_);
  if (protocol == Protocol::Tls) {
    if (!co_await accept_tls(context_, client_, forward.listen.host(), forward.endpoint(), process_)) co_return;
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
  const Forward* forward = context_.shared.forward_at(origin);
  if (forward != nullptr && !forward->tcp) {
    client_.write_now(kTunnelOpen);
    co_return co_await serve_forward(*forward);
  }
  origin.tls = origin.port != kHttpPort;  // A guess, which picks the parent proxy, until the client shows.
  head_for(forward != nullptr ? faults::Endpoint() : faults::Endpoint(origin));  // A TCP port applies its own faults.
  if (!should_decrypt(origin)) co_return co_await relay(origin, nullptr, /*announced=*/false);

  client_.write_now(kTunnelOpen);
  co_await look_inside(std::move(origin), /*detoured=*/false);
}

Task<> ClientSession::serve_detour() {
  const net::AddressBook& book = context_.shared.addresses;
  const auto& source = process_.ends().client;
  const auto destination = source ? book.destination_from(*source) : std::nullopt;
  if (!destination) co_return;
  const std::string address = destination->unmapped().reachable().host();
  faults::Endpoint endpoint(book.names_of(*destination), address, destination->port());
  http::Origin origin = endpoint.destination();
  if (!net::AddressBook::is_invented(*destination) || origin.host == address) origin.address = address;
  head_for(std::move(endpoint));
  const bool wanted = should_decrypt(origin) || context_.snapshot->lineup.looks_inside_connections() ||
                      !context_.snapshot->rules.empty();
  if (wanted) co_return co_await look_inside(std::move(origin), /*detoured=*/true);
  co_await relay(origin, nullptr, /*announced=*/true);
}

Task<> ClientSession::look_inside(http::Origin origin, bool detoured) {
  faulted_->go_beneath(client_);
  std::unique_ptr<net::Connection> dialled;
  Protocol protocol = co_await await_first_speaker(origin, dialled);
  if (protocol == Protocol::Tls && detoured) {
    const std::string name = co_await sniff_server_name(client_);
    if (const auto named = http::Origin::from({.host = name})) origin.host = named->host;
    if (!should_decrypt(origin)) protocol = Protocol::Other;
  }
  if (protocol == Protocol::Tls) {
    if (!co_await accept_tls(context_, client_, origin.host, faults::Endpoint(origin), process_)) co_return;
    protocol = co_await await_first_speaker(origin, dialled);
  }
  if (protocol == Protocol::Http1 || protocol == Protocol::Http2) {
    origin.tls = client_.tls() != nullptr;
    detoured ? router_.enter_detour(origin) : router_.enter_tunnel(origin);
    co_await serve_http(protocol);
  } else if (protocol != Protocol::Nothing) {
    co_await relay(origin, std::move(dialled), /*announced=*/true);
  } else {
    co_await client_.close();
  }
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
  if (surely_http) co_await async::forever();
  co_await async::sleep(kSilence);
  dialled = (co_await dial(origin)).value_or(nullptr);
  if (dialled) co_await first_sign_of_life(*dialled);
  if (!dialled || dialled->input().empty()) co_await async::sleep(kLastChance);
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

Task<> ClientSession::relay(const http::Origin& origin, std::unique_ptr<net::Connection> dialled, bool announced) {
  context_.shared.journal.count_tunnel(origin);
  if (!dialled) {
    auto outcome = co_await async::until(dial(origin), reset_by(client_));
    if (!outcome) co_return;
    if (!*outcome) {
      context_.shared.journal.note_problem(outcome->error());
      faulted_->let_through("the origin failed");
      if (context_.shared.routes.is_off_limits(origin)) context_.shared.journal.count_miss();
      if (announced) co_return co_await client_.reset();
      co_return co_await http1::refuse(client_, 502, outcome->error());
    }
    dialled = std::move(**outcome);
  }
  if (!announced) client_.write_now(kTunnelOpen);
  // Once something could match it, closing makes the client come back with a connection that can be decrypted.
  co_await async::until(faulted_->relay(client_, *dialled), announced ? never() : wanted_decrypted(origin));
}

Task<> ClientSession::wanted_decrypted(const http::Origin& origin) {
  while (!should_decrypt(origin)) co_await context_.switched.wait();
}

}  // namespace

Task<> serve_client(Context& context, const Listener& listener, Descriptor socket) {
  ClientProcess process(socket.get());
  std::unique_ptr<FaultedConnection> faulted;
  {
    ClientSession session(context, std::move(socket), process, faulted);
    co_await (listener.takes_detours ? session.serve_detour()
              : listener.forward     ? session.serve_forward(*listener.forward)
                                     : session.serve_proxy());
  }
  if (faulted) co_await faulted->finish();
}

}  // namespace mishap::proxy
