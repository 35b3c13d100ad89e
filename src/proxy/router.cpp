#include "proxy/router.hpp"

#include <fmt/format.h>

#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

/// After this upgrade the connection's later requests could be neither counted nor broken. Servers may ignore the
/// offer, so clients cope with its absence.
void decline_h2c_upgrade(http::Headers& headers) {
  if (!iequals(headers.get("upgrade"), "h2c")) return;
  for (const std::string_view name : {"upgrade", "http2-settings"}) headers.erase(name);
  std::vector<std::string_view> kept;
  for (http::Field field : headers) {
    while (iequals(field.name, "connection") && !field.value.empty()) {
      const std::string_view token = trim(take_until(field.value, ','));
      if (!iequals(token, "upgrade") && !iequals(token, "http2-settings")) kept.push_back(token);
    }
  }
  kept.empty() ? headers.erase("connection") : headers.set("Connection", fmt::to_string(fmt::join(kept, ", ")));
}

/// How a browser or a phone gets the CA: through the proxy, or from the proxy's port as if it were a server.
bool asks_for_certificate(const http::Request& request) {
  return request.target.starts_with("http://mishap.test/") || request.target == "/ca.crt";
}

Task<> reply(stream::ClientStream& client, http::WholeResponse response) { co_await send_instead(response, client); }

}  // namespace

void Router::go_to(const http::Origin& origin, const std::string& server_name) {
  const bool to_toxiproxy = leads_to(context_.shared.toxiproxy_api, origin);
  const auto client = to_toxiproxy ? process_.ends().client : std::nullopt;
  const bool trusted = client && client->is_loopback();
  if (trusted && !context_.trusted) context_.trusted.emplace(context_.shared);
  passage_.site = (trusted ? context_.trusted->pool : context_.pool).site(origin, server_name);
  passage_.unseen = to_toxiproxy || leads_to(context_.shared.api, origin);
  passage_.client.fresh = true;
}

bool Router::leads_to(const std::optional<Listener>& listener, const http::Origin& origin) const {
  if (!listener || origin.port != listener->address.port()) return false;
  const auto& here = process_.ends().here;
  return net::is_loopback_host(origin.host) || (here && here->host() == origin.host);
}

void Router::enter_tunnel(const http::Origin& origin) {
  passage_.to_proxy = false;
  forward_ = nullptr;
  go_to(origin, client_.tls() != nullptr ? client_.tls()->server_name() : origin.host);
}

void Router::enter_detour(const http::Origin& origin) {
  enter_tunnel(origin);
  detoured_ = true;
}

void Router::name_after(std::string_view host_field) {
  if (host_field == latest_host_field_) return;
  const auto named = address_in(host_field);
  http::Origin origin = passage_.site->origin();
  if (!named || named->host == origin.host) return;
  origin.host = named->host;
  enter_tunnel(origin);
}

void Router::forward_to(const Forward& forward) {
  passage_.to_proxy = false;
  forward_ = &forward;
  go_to(forward.origin, forward.origin.host);
}

Task<> Router::handle(stream::ClientStream& client) {
  http::Request& request = client.request();
  if (passage_.to_proxy) {
    if (request.version == http::Version::Http2)
      request.target.insert(
          0, fmt::format("{}://{}", request.asks_for_tls ? "https" : "http", request.headers.get("host")));
    if (asks_for_certificate(request))
      return reply(client, http::WholeResponse::make(200, "application/x-x509-ca-cert",
                                                     context_.shared.authority->certificate_pem()));
    if (!context_.shared.access.authorizes(request)) return reply(client, Access::challenge());
    if (const auto unwrapped = unwrap(request); !unwrapped) return turn_away(client, unwrapped.error());
  }
  if (detoured_) name_after(request.headers.get("host"));
  Passage passage = passage_;
  passage.process = &process_;
  passage.client.tls = client_.tls() != nullptr;
  passage_.client.fresh = false;
  if (forward_ != nullptr) readdress(request, passage);
  decline_h2c_upgrade(request.headers);
  return run_exchange(context_, client, std::move(passage), process_);
}

void Router::on_refused(std::string_view why) {
  context_.shared.journal.note_problem("refused a request: " + std::string(why));
}

Task<> Router::turn_away(stream::ClientStream& client, std::string why) {
  on_refused(why);
  client.end_after_response();
  return reply(client, http::WholeResponse::explanation(400, why));
}

Result<void> Router::unwrap(http::Request& request) {
  std::string& target = request.target;
  if (latest_address_.empty() || !target.starts_with(latest_address_) || target[latest_address_.size()] != '/') {
    const http::UrlParts parts = http::split_url(target);
    if (parts.scheme.empty())
      return fail("this port is a proxy, and takes absolute URLs; for a plain port, use --forward");
    const auto origin = http::Origin::from(parts);
    if (!origin) return fail("the request's URL is not a valid http:// or https:// URL");
    latest_address_ = target.substr(0, target.size() - parts.target.size());
    forward_ = context_.shared.forward_at(*origin);
    if (forward_ != nullptr && forward_->tcp) forward_ = nullptr;
    const http::Origin& destination = forward_ != nullptr ? forward_->origin : *origin;
    go_to(destination, destination.host);
  }
  target.erase(0, latest_address_.size());
  if (!target.starts_with('/')) target.insert(0, target.empty() && request.method == "OPTIONS" ? "*" : "/");
  request.headers.erase("proxy-connection");
  request.headers.erase("proxy-authorization");
  if (!request.headers.has("host")) request.headers.add("Host", passage_.site->origin().authority());
  return {};
}

void Router::readdress(http::Request& request, Passage& passage) {
  const Forward* forward = forward_;
  if (forward->for_api_version && http::query_of(request.target).contains("api-version=")) {
    forward = forward->for_api_version.get();
    passage.site = context_.pool.site(forward->origin, forward->origin.host);
  }
  passage.alias = forward->known_as ? forward->known_as : address_in(request.headers.get("host"));
  // AWS's signature covers Host, so a server that checks it must see the one that was signed.
  if (!request.headers.get("authorization").starts_with("AWS4-")) request.headers.set("Host", forward->host_field);
  if (forward->path_prefix == forward->client_prefix || !request.target.starts_with('/')) return;
  passage.alias_path = http::decoded_path_of(request.target);
  request.target.replace(0, request.target.starts_with(forward->client_prefix) ? forward->client_prefix.size() : 0,
                         forward->path_prefix);
}

std::shared_ptr<const http::Origin> Router::address_in(std::string_view host_field) {
  if (host_field != latest_host_field_) {
    latest_host_field_ = host_field;
    http::UrlParts parts = http::split_url(host_field);
    parts.scheme = client_.tls() != nullptr ? "https" : "http";
    auto address = http::Origin::from(parts);
    latest_alias_ = address ? std::make_shared<const http::Origin>(std::move(*address)) : nullptr;
  }
  return latest_alias_;
}

}  // namespace mishap::proxy
