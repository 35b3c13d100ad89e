#include "api/server.hpp"

#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "api/page.hpp"
#include "api/serving.hpp"
#include "base/version.hpp"
#include "http/redact.hpp"
#include "stream/pump.hpp"

namespace mishap::api {
namespace {

constexpr std::string_view kPrefix = "/api/";

Reply error_reply(int status, std::string_view message) {
  return json_reply({{"error", http::redact(message)}}, status);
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

std::optional<Reply> refusal(const http::Request& request, std::string_view token) {
  const std::string_view host_field = request.headers.get("host");
  if (const auto origin = request.headers.find("origin"); origin && *origin != "http://" + std::string(host_field)) {
    return error_reply(403, "the API does not answer pages from other origins");
  }
  std::string_view given = request.headers.get("authorization");
  if (iequals(take_until(given, ' '), "bearer") && proxy::same_secret(trim(given), token)) return std::nullopt;
  Reply reply = error_reply(401, "the API needs its token, as a bearer token");
  reply.head.headers.add("WWW-Authenticate", "Bearer");
  return reply;
}

class Responder {
 public:
  Responder(control::Service& service, proxy::Context& context, std::string token)
      : service_(service), context_(context), token_(std::move(token)) {}

  Task<> operator()(stream::ClientStream& client) {
    std::optional<Reply> reply =
        names_foreign_host(client.request()) ? error_reply(403, kForeignHost) : page_file(client.request());
    if (!reply) reply = refusal(client.request(), token_);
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

 private:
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
                .name = name->empty() ? "" : name->front(),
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

}  // namespace

void start(control::Service& service, std::string token) {
  service.serve_on(*service.shared().api,
                   [&service, token = std::move(token)](proxy::Context& context, Descriptor socket) {
                     return serve_http(std::move(socket), Responder(service, context, token));
                   });
}

}  // namespace mishap::api
