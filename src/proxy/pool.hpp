#pragma once

#include "base/string_map.hpp"
#include "proxy/site.hpp"

namespace mishap::proxy {

/// One worker's origins, with the connections that its clients share.
class Pool : Pinned {
 public:
  explicit Pool(Dialer& dialer);

  /// `server_name` is the name that a TLS origin is asked for and must prove.
  std::shared_ptr<Site> site(const http::Origin& origin, const std::string& server_name);

 private:
  Task<> sweep();

  Dialer& dialer_;
  StringMap<std::shared_ptr<Site>> sites_;
  async::TaskGroup background_;
};

}  // namespace mishap::proxy
