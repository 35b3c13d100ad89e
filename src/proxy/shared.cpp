#include "proxy/shared.hpp"

namespace mishap::proxy {

const Forward* Shared::forward_at(const http::Origin& origin) const {
  for (const Listener& listener : listeners) {
    if (!listener.forward || listener.address.port() != origin.port) continue;
    // Another server may have the same port on another loopback address.
    const auto literal = net::Address::parse(origin.host);
    const bool any_will_do = !literal || literal->is_unspecified() || listener.address.is_unspecified();
    if (origin.host == listener.address.host() || (any_will_do && net::is_loopback_host(origin.host)))
      return &*listener.forward;
  }
  return nullptr;
}

}  // namespace mishap::proxy
