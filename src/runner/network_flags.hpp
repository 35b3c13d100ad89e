#pragma once

#include <string>
#include <vector>

#include "base/environment.hpp"
#include "llm/provider.hpp"

namespace mishap::proxy {
struct Shared;
}

namespace mishap::runner {

/// The flags that say where the proxy listens, dials and decrypts, as they were typed.
struct NetworkFlags {
  std::string host = "127.0.0.1";
  uint16_t port = 0;
  uint16_t api_port = 0;
  std::optional<uint16_t> toxiproxy_port;
  std::vector<std::string> allow;
  std::string proxy_auth;
  std::vector<std::string> forward;
  std::vector<std::string> connect_to;
  std::vector<std::string> upstream_ca;
  std::vector<std::string> no_decrypt;
  bool base_url = false;
  bool offline = false;
  /// Only hosts that are asked for as loopback are dialled, as in explore's later runs.
  bool sealed = false;
};

/// Fills in the proxy's listeners, its own first, and its routes and roots. Throws a UsageError or a SetupError.
void set_up_network(const NetworkFlags& flags, const Environment& inherited, const llm::Provider* provider,
                    proxy::Shared& shared);

}  // namespace mishap::runner
