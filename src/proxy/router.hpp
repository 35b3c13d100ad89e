#pragma once

#include "proxy/client_process.hpp"
#include "proxy/exchange.hpp"

namespace mishap::proxy {

/// Works out where each request on one client connection is going, and starts its exchange.
class Router final : public stream::Handler, Pinned {
 public:
  /// Takes proxy requests, until it is told otherwise.
  Router(Context& context, net::Connection& client, ClientProcess& process)
      : context_(context), client_(client), process_(process) {}

  /// From now on, every request goes to this origin.
  void enter_tunnel(const http::Origin& origin);
  /// The same where only the address is known, and each request's Host tells the name.
  void enter_detour(const http::Origin& origin);
  void forward_to(const Forward& forward);

  Task<> handle(stream::ClientStream& client) override;
  void on_refused(std::string_view why) override;

 private:
  void go_to(const http::Origin& origin, const std::string& server_name);
  bool leads_to(const std::optional<Listener>& listener, const http::Origin& origin) const;
  void name_after(std::string_view host_field);
  /// Makes a proxy request into one for its origin.
  Result<void> unwrap(http::Request& request);
  Task<> turn_away(stream::ClientStream& client, std::string why);
  /// Makes a request to a forwarded port into one for its origin.
  void readdress(http::Request& request, Passage& passage);
  std::shared_ptr<const http::Origin> address_in(std::string_view host_field);

  Context& context_;
  net::Connection& client_;
  ClientProcess& process_;
  Passage passage_{.to_proxy = true};
  /// How the latest request named its server, so that the same need not be parsed again.
  std::string latest_address_;
  std::string latest_host_field_;
  std::shared_ptr<const http::Origin> latest_alias_;
  const Forward* forward_ = nullptr;
  bool detoured_ = false;
};

}  // namespace mishap::proxy
