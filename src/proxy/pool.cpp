#include "proxy/pool.hpp"

namespace mishap::proxy {

Pool::Pool(Dialer& dialer) : dialer_(dialer) { background_.spawn(sweep()); }

std::shared_ptr<Site> Pool::site(const http::Origin& origin, const std::string& server_name) {
  std::shared_ptr<Site>& site = sites_[origin.url() + " " + server_name + " " + origin.address];
  if (!site) site = std::make_shared<Site>(origin, server_name, dialer_, background_);
  return site;
}

Task<> Pool::sweep() {
  for (;;) {
    co_await async::sleep(1s);
    const auto now = Clock::now();
    std::erase_if(sites_, [&](const auto& entry) { return entry.second->sweep(now) && entry.second.use_count() == 1; });
  }
}

}  // namespace mishap::proxy
