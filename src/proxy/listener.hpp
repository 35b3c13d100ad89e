#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/handle.hpp"
#include "faults/endpoint.hpp"
#include "net/address.hpp"

namespace mishap::proxy {

/// A reverse-proxy port: `[HOST:]PORT=URL`.
struct Forward {
  net::Address listen;
  http::Origin origin;
  /// Bytes are relayed as they are, and there are no requests.
  bool tcp = false;
  /// What each request's Host becomes.
  std::string host_field;
  /// Goes in front of each request's path.
  std::string path_prefix;

  // The rest is for a port behind a provider's base-URL variable.
  std::string variable;
  /// What the variable's value ends in, and so what each path starts with. `path_prefix` replaces it.
  std::string client_prefix;
  /// The vendor, by which experiments know the traffic wherever it goes.
  std::shared_ptr<const http::Origin> known_as;
  /// Takes the requests that have an `api-version` parameter instead.
  std::shared_ptr<const Forward> for_api_version;

  /// Connections to the port are known by both of its ends.
  faults::Endpoint endpoint() const;

  static Result<Forward> parse(std::string_view text);
  static Result<Forward> to(std::string_view url, const net::Address& listen);
};

struct Listener {
  Descriptor socket;
  net::Address address;
  /// Nothing for the proxy's own port.
  std::optional<Forward> forward;
  /// It takes the connections that --capture has sent here in place of their destinations.
  bool takes_detours = false;

  std::string url() const { return (forward && forward->tcp ? "tcp://" : "http://") + address.to_string(); }

  /// Throws SetupError.
  static Listener open(const net::Address& address, std::optional<Forward> forward = std::nullopt);
};

}  // namespace mishap::proxy
