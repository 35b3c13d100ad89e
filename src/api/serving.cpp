#include "api/serving.hpp"

#include "config/node.hpp"
#include "http1/server.hpp"
#include "proxy/shared.hpp"
#include "stream/held_body.hpp"

namespace mishap::api {
namespace {

class Handler final : public stream::Handler {
 public:
  explicit Handler(std::function<Task<>(stream::ClientStream&)> respond) : respond_(std::move(respond)) {}

  Task<> handle(stream::ClientStream& client) override {
    co_await async::until(respond_(client), departure_of(client));
  }
  void on_refused(std::string_view) override {}

 private:
  static Task<> departure_of(stream::ClientStream& client) { co_await client.departure(); }

  std::function<Task<>(stream::ClientStream&)> respond_;
};

}  // namespace

Task<> serve_http(Descriptor socket, std::function<Task<>(stream::ClientStream& client)> respond) {
  net::Connection connection(std::move(socket));
  Handler handler(std::move(respond));
  co_await http1::serve(connection, handler);
}

std::optional<std::vector<std::string>> fit(std::string_view pattern, std::string_view path) {
  std::vector<std::string> names;
  while (!pattern.empty() || !path.empty()) {
    const std::string_view wanted = take_until(pattern, '/');
    const std::string_view given = take_until(path, '/');
    if (wanted == "*" ? given.empty() : wanted != given) return std::nullopt;
    if (wanted == "*") names.push_back(http::percent_decode(given));
  }
  return names;
}

Task<std::string> read_body(stream::ClientStream& client) {
  if (client.request().expects_continue()) client.send_head(http::Response::with_status(100));
  stream::HeldBody body(client.request_body(), proxy::Shared::budget);
  const auto held = co_await body.hold(config::kMaxFileSize, std::nullopt);
  if (held != stream::HeldBody::Held::Whole)
    throw UsageError("the body was refused: " + stream::explain(held, config::kMaxFileSize, 0s));
  co_return std::string(body.held());
}

bool names_foreign_host(const http::Request& request) {
  const std::string host = http::normalize_host(http::split_url(request.headers.get("host")).host);
  return host != "localhost" && !net::Address::parse(host);
}

}  // namespace mishap::api
