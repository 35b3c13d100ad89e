#include "api/server.hpp"

#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "base/version.hpp"
#include "http1/server.hpp"
#include "stream/held_body.hpp"
#include "stream/pump.hpp"
#include "traffic/redact.hpp"

namespace mishap::api {
namespace {

constexpr std::string_view kPrefix = "/api/";

Reply error_reply(int status, std::string_view message) {
  return json_reply({{"error", traffic::redact(message)}}, status);
}

Reply status(const Call& call) {
  const proxy::Shared& shared = call.service.shared();
  const traffic::Observations seen = shared.journal.observations();
  return json_reply({{"version", version()},
                     {"proxy_port", shared.listeners.front().address.port()},
                     {"proxy_login", shared.access.login},
                     {"ca", shared.authority->certificate_pem()},
                     {"workers", call.service.workers()},
                     {"seed", shared.seed},
                     {"requests", seen.requests},
                     {"tunnels", seen.tunnels},
                     {"problems", seen.problems}});
}

const std::vector<Route>& routes() {
  static const std::vector<Route> kAll = [] {
    std::vector<Route> all{{"GET", "status", {}, status}, {"GET", "events", {"log"}}};
    for (const auto part : {scenario_routes, rule_routes, traffic_routes})
      std::ranges::move(part(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

/// If the path fits the pattern, what stood for its `*`.
std::optional<std::string> fit(std::string_view pattern, std::string_view path) {
  std::string name;
  while (!pattern.empty() || !path.empty()) {
    const std::string_view wanted = take_until(pattern, '/');
    const std::string_view given = take_until(path, '/');
    if (wanted == "*" ? given.empty() : wanted != given) return std::nullopt;
    if (wanted == "*") name = http::percent_decode(given);
  }
  return name;
}

/// A page on another site can make a browser send requests here, under a name of its own that resolves to loopback.
std::optional<Reply> refusal(const http::Request& request, std::string_view token) {
  const std::string_view host_field = request.headers.get("host");
  const std::string host = http::normalize_host(http::split_url(host_field).host);
  if (host != "localhost" && !net::Address::parse(host))
    return error_reply(403, "the API answers only to localhost or an IP address as Host");
  if (const auto origin = request.headers.find("origin"); origin && *origin != "http://" + std::string(host_field)) {
    return error_reply(403, "the API does not answer pages from other origins");
  }
  std::string_view given = request.headers.get("authorization");
  if (iequals(take_until(given, ' '), "bearer") && proxy::same_secret(trim(given), token)) return std::nullopt;
  Reply reply = error_reply(401, "the API needs its token, as a bearer token");
  reply.head.headers.add("WWW-Authenticate", "Bearer");
  return reply;
}

class Handler final : public stream::Handler {
 public:
  Handler(control::Service& service, proxy::Context& context, std::string token)
      : service_(service), context_(context), token_(std::move(token)) {}

  Task<> handle(stream::ClientStream& client) override { co_await async::until(respond(client), departure_of(client)); }
  void on_refused(std::string_view) override {}

 private:
  static Task<> departure_of(stream::ClientStream& client) { co_await client.departure(); }

  Task<> respond(stream::ClientStream& client) {
    std::optional<Reply> reply = refusal(client.request(), token_);
    try {
      if (!reply) reply = co_await dispatch(client);
    } catch (const control::NotFound& error) {
      reply = error_reply(404, error.what());
    } catch (const control::Conflict& error) {
      reply = error_reply(409, error.what());
    } catch (const UsageError& error) {
      reply = error_reply(400, error.what());
    } catch (const std::exception& error) {
      reply = error_reply(500, error.what());
    }
    if (!reply) co_return;
    reply->head.headers.add("Cache-Control", "no-store");
    reply->head.headers.add("X-Content-Type-Options", "nosniff");
    if (reply->head.status >= 400) client.end_after_response();
    co_await stream::send_whole(*reply, client);
  }

  static Task<std::string> read_body(stream::ClientStream& client) {
    if (client.request().expects_continue()) client.send_head(http::Response::with_status(100));
    stream::HeldBody body(client.request_body(), proxy::Shared::budget);
    const auto held = co_await body.hold(config::kMaxFileSize, std::nullopt);
    if (held != stream::HeldBody::Held::Whole)
      throw UsageError("the body was refused: " + stream::explain(held, config::kMaxFileSize, 0s));
    co_return std::string(body.held());
  }

  /// Nothing if it has answered by itself.
  Task<std::optional<Reply>> dispatch(stream::ClientStream& client) {
    const http::Request& request = client.request();
    const std::string_view path = http::path_of(request.target);
    bool path_exists = false;
    for (const Route& route : routes()) {
      auto name = path.starts_with(kPrefix) ? fit(route.path, path.substr(kPrefix.size())) : std::nullopt;
      path_exists = path_exists || name;
      if (!name || route.method != request.method) continue;
      Call call{.service = service_,
                .context = context_,
                .name = std::move(*name),
                .query = http::parse_query(http::query_of(request.target))};
      for (const http::Parameter& parameter : call.query) {
        if (!contains(route.parameters, parameter.name))
          throw UsageError(unknown_name("parameter", parameter.name, route.parameters));
      }
      call.body = co_await read_body(client);
      if (route.answer != nullptr) co_return route.answer(call);
      if (route.answer_later != nullptr) co_return co_await route.answer_later(call);
      co_await stream_events(call, client);
      co_return std::nullopt;
    }
    co_return path_exists ? error_reply(405, "this path does not take " + request.method)
                          : error_reply(404, "there is no such path in the API");
  }

  control::Service& service_;
  proxy::Context& context_;
  std::string token_;
};

Task<> serve(control::Service& service, proxy::Context& context, std::string token, Descriptor socket) {
  net::Connection connection(std::move(socket));
  Handler handler(service, context, std::move(token));
  co_await http1::serve(connection, handler);
}

}  // namespace

void start(control::Service& service, std::string token) {
  service.start([&service, token = std::move(token)](proxy::Context& context, Descriptor socket) {
    return serve(service, context, token, std::move(socket));
  });
}

}  // namespace mishap::api
