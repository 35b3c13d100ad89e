#include "proxy/sniff.hpp"

#include "http1/parser.hpp"
#include "http2/server.hpp"
#include "net/client_hello.hpp"

namespace mishap::proxy {
namespace {

using End = net::Connection::End;

/// A client that stops this long in what could be a request line is waiting for an answer in another protocol.
constexpr Duration kPatience = 1s;

std::optional<Protocol> judge(std::string_view start) {
  constexpr std::string_view kTlsHandshake = "\x16\x03";
  if (start.starts_with(kTlsHandshake)) return Protocol::Tls;
  if (start.starts_with(http2::kPrefaceStart)) return Protocol::Http2;
  if (kTlsHandshake.starts_with(start)) return std::nullopt;
  const http1::Likeness likeness = http1::judge_start(start);
  if (likeness == http1::Likeness::NotRequest) return Protocol::Other;
  if (likeness == http1::Likeness::Request || start.size() > http::kMaxHeadSize) return Protocol::Http1;
  return std::nullopt;
}

Task<Protocol> read_until_clear(net::Connection& client) {
  for (;;) {
    if (const auto protocol = judge(client.input())) co_return *protocol;
    if (client.end() != End::NotYet) co_return Protocol::Other;
    co_await client.more_input();
  }
}

}  // namespace

Task<> first_sign_of_life(net::Connection& peer) {
  while (peer.input().empty() && peer.end() == End::NotYet) co_await peer.more_input();
}

Task<std::string> sniff_server_name(net::Connection& client) {
  while (!net::server_name_in(client.input()) && client.end() == End::NotYet) co_await client.more_input();
  co_return std::string(net::server_name_in(client.input()).value_or(""));
}

Task<Protocol> sniff(net::Connection& client) {
  co_await first_sign_of_life(client);
  if (client.input().empty()) co_return Protocol::Nothing;
  const std::optional<Protocol> protocol = co_await async::within(kPatience, read_until_clear(client));
  co_return protocol.value_or(client.input().contains(" /") ? Protocol::Http1 : Protocol::Other);
}

}  // namespace mishap::proxy
