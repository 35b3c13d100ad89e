#include "toxiproxy/proxies.hpp"

#include <nlohmann/json.hpp>

#include "base/hash.hpp"

namespace mishap::toxiproxy {
namespace {

constexpr size_t kMostPastToxics = 16;

/// An upstream is never refused. One that is not HOST:PORT gets port 0, and fails for each connection.
http::Origin origin_of(const std::string& upstream) {
  const std::string place = upstream.starts_with(':') ? "localhost" + upstream : upstream;
  const http::UrlParts parts = http::split_url(place);
  const auto origin = parts.authority == place && !parts.port.empty() ? http::Origin::from(parts) : std::nullopt;
  return origin.value_or(http::Origin{.host = printable(shorten(upstream, 200))});
}

}  // namespace

std::vector<Proxies::Attached>::iterator Proxies::Proxy::find(const std::string& toxic) {
  const auto found = std::ranges::find(toxics, toxic, [](const Attached& attached) { return attached.toxic.name(); });
  if (found == toxics.end()) throw Refusal(404, "toxic not found");
  return found;
}

std::string Proxies::Proxy::toxics_json() const {
  std::vector<std::string> listed;
  for (const bool upstream_ones : {true, false}) {
    // Java's client throws on a type that it does not know, so `scenario` is left out.
    for (const Attached& attached : toxics) {
      if (attached.live && attached.toxic.is_upstream() == upstream_ones) listed.push_back(attached.toxic.to_json());
    }
  }
  return fmt::format("[{}]", fmt::join(listed, ","));
}

std::string Proxies::Proxy::to_json() const {
  return fmt::format(R"({{"name":{},"listen":{},"upstream":{},"enabled":{},"Logger":{{}},"toxics":{}}})",
                     json_quote(name), json_quote(listen), json_quote(upstream), port.has_value(), toxics_json());
}

Proxies::Proxy& Proxies::find(const std::string& name) {
  const auto found = proxies_.find(name);
  if (found == proxies_.end()) throw Refusal(404, "proxy not found");
  return found->second;
}

std::string Proxies::list() const {
  std::vector<std::string> members;
  members.reserve(proxies_.size());
  for (const auto& [name, proxy] : proxies_) members.push_back(json_quote(name) + ":" + proxy.to_json());
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

Proxies::Proxy Proxies::read(const Fields& fields, std::string_view where) {
  Proxy proxy{.name = fields.text("name").value_or(""),
              .listen = fields.text("listen").value_or(""),
              .upstream = fields.text("upstream").value_or(""),
              .id = ++serial_};
  if (proxy.name.empty() || proxy.upstream.empty())
    throw Refusal(400, fmt::format("missing required field: {}{}", proxy.name.empty() ? "name" : "upstream", where));
  return proxy;
}

bool Proxies::listens_at(const Proxy& proxy, const std::string& listen) const {
  if (listen == proxy.listen) return true;
  try {
    return resolve_listen(listen, reach_) == resolve_listen(proxy.listen, reach_);
  } catch (const Refusal&) {
    return false;
  }
}

void Proxies::enable(Proxy& proxy) {
  if (proxy.port) return;
  proxy::Listener listener = listen_at(resolve_listen(proxy.listen, reach_));
  proxy.listen = listener.address.to_string();
  faults::Endpoint endpoint =
      proxy::Forward{.listen = listener.address, .origin = origin_of(proxy.upstream)}.endpoint();
  endpoint.port_id = proxy.id;
  proxy.port = service_.open_port({.address = listener.address,
                                   .endpoint = std::move(endpoint),
                                   .closes_when_unreachable = true,
                                   .meter = metrics_.meter(proxy.name, proxy.listen, proxy.upstream)},
                                  std::move(listener.socket));
}

void Proxies::disable(Proxy& proxy) {
  if (proxy.port) service_.close_port(*std::exchange(proxy.port, std::nullopt));
}

std::string Proxies::create(std::string_view body) {
  const Json json = parse_body(body);
  const Fields fields(&json, "a proxy");
  const bool enabled = fields.flag("enabled").value_or(true);
  Proxy proxy = read(fields, "");
  if (proxies_.contains(proxy.name)) throw Refusal(409, "proxy already exists");
  if (enabled) enable(proxy);
  return proxies_.emplace(proxy.name, proxy).first->second.to_json();
}

std::string Proxies::update(const std::string& name, std::string_view body) {
  Proxy& proxy = find(name);
  const Json json = parse_body(body);
  const Fields fields(&json, "a proxy");
  const std::string listen = fields.text("listen").value_or(proxy.listen);
  const std::string upstream = fields.text("upstream").value_or(proxy.upstream);
  const bool enabled = fields.flag("enabled").value_or(proxy.port.has_value());
  if (upstream != proxy.upstream || !listens_at(proxy, listen)) {
    disable(proxy);
    proxy.listen = listen;
    proxy.upstream = upstream;
  }
  enabled ? enable(proxy) : disable(proxy);
  return proxy.to_json();
}

void Proxies::remove(const std::string& name) {
  disable(find(name));
  proxies_.erase(name);
}

void Proxies::populate(std::string_view body, std::vector<std::string>& done) {
  const Json json = parse_body(body);
  if (!json.is_array() && !json.is_null()) bad_body("it must be an array of proxies");
  std::vector<std::pair<Proxy, bool>> wanted;
  for (const Json& entry : json) {
    const Fields fields(&entry, "a proxy");
    wanted.emplace_back(read(fields, fmt::format(" at proxy {}", wanted.size() + 1)),
                        fields.flag("enabled").value_or(true));
  }
  for (auto& [proxy, enabled] : wanted) {
    const auto known = proxies_.find(proxy.name);
    if (known == proxies_.end() || known->second.upstream != proxy.upstream ||
        !listens_at(known->second, proxy.listen)) {
      if (known != proxies_.end()) disable(known->second);
      if (enabled) enable(proxy);
      proxies_.insert_or_assign(proxy.name, proxy);
    }
    done.push_back(show(proxy.name));
  }
}

void Proxies::reset() {
  for (auto& [name, proxy] : proxies_) {
    enable(proxy);
    for (const Attached& attached : std::exchange(proxy.toxics, {})) retire(proxy, attached);
  }
}

Proxies::Attached Proxies::attach(const Proxy& proxy, Toxic toxic, uint64_t lineage) {
  if (const auto name = toxic.scenario()) {
    try {
      service_.catalogue().scenario(*name);
    } catch (const std::runtime_error& error) {
      bad_body(std::string(error.what()) + "; mishap scenarios create makes one");
    }
    return {.toxic = std::move(toxic), .lineage = lineage};
  }
  faults::Experiment experiment = toxic.experiment();
  experiment.match = {.layer = faults::Layer::Connection, .port_id = proxy.id};
  experiment.lineage = lineage;
  faults::Scenario scenario{.name = proxy.name, .experiments = {std::move(experiment)}};
  // Each toxic, and each update of one, has its own luck.
  const uint64_t seed = mix(service_.shared().seed, ++serial_);
  return {.toxic = std::move(toxic),
          .lineage = lineage,
          .live = std::make_shared<faults::LiveScenario>(std::move(scenario), seed, Clock::now())};
}

void Proxies::retire(Proxy& proxy, const Attached& attached) {
  if (attached.live) proxy.past.push_back(attached.live);
  if (proxy.past.size() > kMostPastToxics) proxy.past.erase(proxy.past.begin());
}

std::string Proxies::add_toxic(const std::string& proxy_name, std::string_view body) {
  Proxy& proxy = find(proxy_name);
  const Json json = parse_body(body);
  const Fields fields(&json, "a toxic");
  Toxic toxic(fields);
  if (std::ranges::any_of(proxy.toxics, [&](const Attached& other) { return other.toxic.name() == toxic.name(); }))
    throw Refusal(409, "toxic already exists");
  toxic.update(fields);
  return proxy.toxics.emplace_back(attach(proxy, std::move(toxic), ++serial_)).toxic.to_json();
}

std::string Proxies::update_toxic(const std::string& proxy_name, const std::string& name, std::string_view body) {
  Proxy& proxy = find(proxy_name);
  Attached& attached = *proxy.find(name);
  const Json json = parse_body(body);
  Toxic toxic = attached.toxic;
  toxic.update(Fields(&json, "a toxic"));
  retire(proxy, std::exchange(attached, attach(proxy, std::move(toxic), attached.lineage)));
  return attached.toxic.to_json();
}

void Proxies::remove_toxic(const std::string& proxy_name, const std::string& name) {
  Proxy& proxy = find(proxy_name);
  const auto attached = proxy.find(name);
  retire(proxy, *attached);
  proxy.toxics.erase(attached);
}

void Proxies::publish() {
  std::vector<control::Listing> guests;
  for (const auto& [name, proxy] : proxies_) {
    control::Listing guest{.name = name,
                           .description = fmt::format("Toxiproxy: {} to {}", proxy.listen, proxy.upstream),
                           .on = proxy.port.has_value(),
                           .guest = true,
                           .past = proxy.past};
    for (const Attached& attached : proxy.toxics) {
      if (attached.live) guest.parts.push_back(attached.live);
    }
    guests.push_back(std::move(guest));
  }
  service_.catalogue().host(std::move(guests));
  switch_scenarios();
}

void Proxies::switch_scenarios() {
  std::set<std::string> wanted;
  for (const auto& [name, proxy] : proxies_) {
    for (const Attached& attached : proxy.toxics) {
      if (!attached.live) wanted.insert(faults::slug(*attached.toxic.scenario()));
    }
  }
  // By the catalogue's list, since a scenario may have been deleted meanwhile.
  for (const control::Listing& listing : service_.catalogue().listings()) {
    const std::string slug = faults::slug(listing.name);
    if (!listing.guest && wanted.contains(slug) != kept_on_.contains(slug))
      service_.catalogue().switch_scenario(slug, wanted.contains(slug));
  }
  kept_on_ = std::move(wanted);
}

}  // namespace mishap::toxiproxy
