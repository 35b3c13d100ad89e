#include "toxiproxy/server.hpp"

#include "api/serving.hpp"
#include "stream/pump.hpp"

namespace mishap::toxiproxy {
namespace {

using Reply = http::WholeResponse;

/// Workers report to it until they have stopped, which is after the server has gone.
Metrics metrics;

Reply plain(int status, std::string text) { return Reply::make(status, "text/plain; charset=utf-8", std::move(text)); }
Reply json(std::string text, int status = 200) { return Reply::make(status, "application/json", std::move(text)); }
Reply empty(int status) {
  Reply reply{.head = http::Response::with_status(status)};
  if (http::may_have_body("GET", status)) reply.head.set_body_size(0);
  return reply;
}

std::string error_members(const Refusal& refusal) {
  return fmt::format(R"("error":{},"status":{})", json_quote(refusal.what()), refusal.status);
}

struct Call {
  Proxies& proxies;
  /// What stood for the path's `*`s: the proxy and the toxic.
  std::vector<std::string> names;
  std::string body;
};

Reply populate(const Call& call) {
  std::vector<std::string> done;
  const auto listed = [&] { return done.empty() ? "null" : fmt::format("[{}]", fmt::join(done, ",")); };
  try {
    call.proxies.populate(call.body, done);
    return json(fmt::format(R"({{"proxies":{}}})", listed()), 201);
  } catch (const Refusal& refusal) {
    return json(fmt::format(R"({{{},"proxies":{}}})", error_members(refusal), listed()), refusal.status);
  }
}

struct Route {
  std::vector<std::string_view> methods;
  std::string_view path;
  Reply (*answer)(const Call& call);
};

const std::vector<Route>& routes() {
  static const std::vector<Route> kRoutes{
      {{"GET"}, "/proxies", [](const Call& c) { return json(c.proxies.list()); }},
      {{"POST"}, "/proxies", [](const Call& c) { return json(c.proxies.create(c.body), 201); }},
      {{"GET"}, "/proxies/*", [](const Call& c) { return json(c.proxies.show(c.names[0])); }},
      {{"POST", "PATCH"}, "/proxies/*", [](const Call& c) { return json(c.proxies.update(c.names[0], c.body)); }},
      {{"DELETE"}, "/proxies/*", [](const Call& c) { return c.proxies.remove(c.names[0]), empty(204); }},
      {{"GET"}, "/proxies/*/toxics", [](const Call& c) { return json(c.proxies.list_toxics(c.names[0])); }},
      {{"POST"}, "/proxies/*/toxics", [](const Call& c) { return json(c.proxies.add_toxic(c.names[0], c.body)); }},
      {{"GET"},
       "/proxies/*/toxics/*",
       [](const Call& c) { return json(c.proxies.show_toxic(c.names[0], c.names[1])); }},
      {{"POST", "PATCH"},
       "/proxies/*/toxics/*",
       [](const Call& c) { return json(c.proxies.update_toxic(c.names[0], c.names[1], c.body)); }},
      {{"DELETE"},
       "/proxies/*/toxics/*",
       [](const Call& c) { return c.proxies.remove_toxic(c.names[0], c.names[1]), empty(204); }},
      {{"POST"}, "/populate", populate},
      {{"POST"}, "/reset", [](const Call& c) { return c.proxies.reset(), empty(204); }},
      {{"GET"},
       "/version",
       [](const Call&) {
         return Reply::make(200, "application/json;charset=utf-8", fmt::format("{{\"version\": \"{}\"}}\n", kVersion));
       }},
  };
  return kRoutes;
}

class Server : Pinned {
 public:
  Server(control::Service& service, const Options& options)
      : options_(options),
        checks_host_(service.shared().toxiproxy_api->address.is_loopback()),
        proxies_(service, metrics, options.reach) {
    std::vector<std::string> done;
    if (options.config) proxies_.populate(*options.config, done);
    if (options.config) proxies_.publish();
  }

  Task<> respond(stream::ClientStream& client) {
    Reply reply;
    try {
      reply = route(client.request(), co_await api::read_body(client));
    } catch (const UsageError& error) {
      reply = plain(400, "{" + error_members(Refusal(400, std::string("bad request body: ") + error.what())) + "}\n");
      client.end_after_response();
    }
    co_await stream::send_whole(reply, client);
  }

 private:
  std::optional<Reply> refusal(const http::Request& request) const {
    if (request.headers.get("user-agent").starts_with("Mozilla/") || request.headers.has("origin"))
      return plain(403, "User agent not allowed\n");
    if (checks_host_ && request.headers.has("host") && api::names_foreign_host(request))
      return plain(403, std::string(api::kForeignHost) + "\n");
    return std::nullopt;
  }

  static Reply answer(const Route& route, const Call& call) {
    try {
      return route.answer(call);
    } catch (const Refusal& refusal) {
      return plain(refusal.status, "{" + error_members(refusal) + "}\n");
    }
  }

  Reply identified(Reply reply) {
    reply.head.headers.add("X-Toxiproxy-Request-Id", fmt::format("{:020x}", ++requests_));
    return reply;
  }

  Reply route(const http::Request& request, std::string body) {
    const std::string_view path = http::path_of(request.target);
    if (path == "/metrics" && (options_.proxy_metrics || options_.runtime_metrics)) {
      const std::string text =
          (options_.runtime_metrics ? process_metrics() : "") + (options_.proxy_metrics ? metrics.text() : "");
      return identified(refusal(request).value_or(Reply::make(200, "text/plain; version=0.0.4; charset=utf-8", text)));
    }
    bool path_exists = false;
    for (const Route& route : routes()) {
      auto names = path.ends_with('/') ? std::nullopt : api::fit(route.path, path);
      path_exists = path_exists || names;
      if (!names || !contains(route.methods, request.method)) continue;
      if (auto refused = refusal(request)) return identified(std::move(*refused));
      Reply reply = answer(route, {.proxies = proxies_, .names = std::move(*names), .body = std::move(body)});
      if (request.method != "GET") proxies_.publish();
      return identified(std::move(reply));
    }
    return path_exists ? empty(405) : plain(404, "404 page not found\n");
  }

  Options options_;
  /// Beyond loopback, clients use whatever name the network gives it.
  bool checks_host_;
  Proxies proxies_;
  uint64_t requests_ = 0;
};

}  // namespace

void start(control::Service& service, const Options& options) {
  service.serve_on(*service.shared().toxiproxy_api,
                   [server = std::make_shared<Server>(service, options)](proxy::Context&, Descriptor socket) {
                     return api::serve_http(std::move(socket),
                                            [server](stream::ClientStream& client) { return server->respond(client); });
                   });
}

}  // namespace mishap::toxiproxy
