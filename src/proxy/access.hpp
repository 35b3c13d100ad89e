#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "http/message.hpp"
#include "net/address.hpp"

namespace mishap::proxy {

/// Who may use the proxy.
struct Access {
  /// If there are any, only these and loopback may connect.
  std::vector<net::Network> allowed;
  /// `USER:PASS`, which proxy requests must give; empty if they need not.
  std::string login;

  bool admits(int socket) const;
  bool authorizes(const http::Request& request) const;
  static http::WholeResponse challenge();
};

/// Takes the same time wherever they differ.
bool same_secret(std::string_view a, std::string_view b);

}  // namespace mishap::proxy
