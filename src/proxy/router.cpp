#include "proxy/router.hpp"

#include "net/peer_process.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

/// After this upgrade the connection's later requests could be neither counted nor broken. Servers may ignore the
/// offer, so clients cope with its absence.
void decline_h2c_upgrade(http::Headers& headers) {
  if (!iequals(headers.get("upgrade"), "h2c")) return;
  for (const std::string_view name : {"upgrade", "http2-settings"}) headers.erase(name);
  if (!headers.has_token("connection", "close")) headers.erase("connection");
}

}  // namespace

void Router::enter_tunnel(const http::Origin& origin) {
  const net::TlsSession* tls = client_.tls();
  passage_ = {.site = context_.pool.site(origin, tls != nullptr ? tls->server_name() : origin.host)};
}

void Router::forward_to(const Forward& forward) {
  forward_ = &forward;
  passage_ = {.site = context_.pool.site(forward_->origin, forward_->origin.host)};
}

Task<> Router::handle(stream::ClientStream& client) {
  http::Request& request = client.request();
  if (passage_.to_proxy) {
    if (const auto unwrapped = unwrap(request); !unwrapped) return turn_away(client, unwrapped.error());
  } else if (forward_ != nullptr) {
    readdress(request);
  }
  decline_h2c_upgrade(request.headers);
  Passage passage = passage_;
  passage.client.tls = client_.tls() != nullptr;
  passage_.client.fresh = false;
  return run_exchange(context_, client, std::move(passage), *this);
}

void Router::on_refused(std::string_view why) {
  context_.shared.journal.note_problem("refused a request: " + std::string(why));
}

Task<> Router::turn_away(stream::ClientStream& client, std::string why) {
  on_refused(why);
  client.end_after_response();
  co_await stream::send_whole(http::WholeResponse::explanation(400, why), client);
}

Result<void> Router::unwrap(http::Request& request) {
  std::string& target = request.target;
  if (request.version == http::Version::Http2) target.insert(0, "http://" + std::string(request.headers.get("host")));
  if (latest_address_.empty() || !target.starts_with(latest_address_) || target[latest_address_.size()] != '/') {
    const http::UrlParts parts = http::split_url(target);
    if (parts.scheme.empty())
      return fail("this port is a proxy, and takes absolute URLs; for a plain port, use --forward");
    const auto origin = http::Origin::from(parts);
    if (!origin) return fail("the request's URL is not a valid http:// or https:// URL");
    latest_address_ = target.substr(0, target.size() - parts.target.size());
    passage_.site = context_.pool.site(*origin, origin->host);
    passage_.client.fresh = true;
  }
  target.erase(0, latest_address_.size());
  if (!target.starts_with('/')) target.insert(0, target.empty() && request.method == "OPTIONS" ? "*" : "/");
  request.headers.erase("proxy-connection");
  request.headers.erase("proxy-authorization");
  if (!request.headers.has("host")) request.headers.add("Host", passage_.site->origin().authority());
  return {};
}

void Router::readdress(http::Request& request) {
  if (const std::string_view host = request.headers.get("host"); host != latest_address_) {
    latest_address_ = host;
    http::UrlParts parts = http::split_url(host);
    parts.scheme = client_.tls() != nullptr ? "https" : "http";
    auto alias = http::Origin::from(parts);
    passage_.alias = alias ? std::make_shared<const http::Origin>(std::move(*alias)) : nullptr;
  }
  request.headers.set("Host", forward_->host_field);
  if (!forward_->path_prefix.empty() && request.target.starts_with('/'))
    request.target.insert(0, forward_->path_prefix);
}

std::span<const std::string> Router::app_names() {
  if (!app_names_) app_names_ = net::peer_process_names(client_.socket());
  return *app_names_;
}

}  // namespace mishap::proxy
