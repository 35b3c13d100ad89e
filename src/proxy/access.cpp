#include "proxy/access.hpp"

#include <openssl/crypto.h>

#include "base/base64.hpp"

namespace mishap::proxy {

bool Access::admits(int socket) const {
  if (allowed.empty()) return true;
  const auto peer = net::Address::peer_of(socket);
  return peer && (peer->is_loopback() ||
                  std::ranges::any_of(allowed, [&](const net::Network& network) { return network.holds(*peer); }));
}

bool Access::authorizes(const http::Request& request) const {
  if (login.empty()) return true;
  std::string_view given = request.headers.get("proxy-authorization");
  return iequals(take_until(given, ' '), "basic") && same_secret(trim(given), base64_encode(login));
}

http::WholeResponse Access::challenge() {
  auto response = http::WholeResponse::explanation(407, "this proxy needs the user and password that --proxy-auth set");
  response.head.headers.add("Proxy-Authenticate", R"(Basic realm="mishap")");
  return response;
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace mishap::proxy
