#include "api/client.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "async/task_group.hpp"
#include "base/file.hpp"
#include "base/json_view.hpp"
#include "control/errors.hpp"
#include "control/state_folder.hpp"
#include "http1/origin.hpp"
#include "net/resolver.hpp"
#include "net/socket.hpp"
#include "stream/pump.hpp"

namespace mishap::api {
namespace {

/// A server that has claimed its folder is about to announce itself.
constexpr Duration kStartUp = 10s;

std::string await_announcement(const control::StateFolder& folder, Duration patience) {
  for (const auto start = Clock::now();; std::this_thread::sleep_for(5ms)) {
    const auto url = folder.running_api();
    if (url && !url->empty()) return *url;
    if (Clock::now() - start >= (url ? kStartUp : patience)) throw control::NotFound("mishap serve is not running");
  }
}

struct Discarder final : http1::LinkOwner {
  void take_back(std::unique_ptr<http1::OriginLink>, bool) override {}
};

[[noreturn]] void throw_for(int status, std::string_view body) {
  const std::string message(JsonDocument(body).root()["error"].text());
  if (message.empty())
    throw SetupError(fmt::format("the server answered {}, and does not look like mishap's API", status));
  if (status == 404) throw control::NotFound(message);
  if (status == 400 || status == 409) throw UsageError(message);
  throw SetupError(status == 401 ? "the API refused the token; set MISHAP_TOKEN to the server's" : message);
}

Task<> exchange(const http::Origin& server, const http::Request& request, std::string_view body,
                const std::function<void(std::string_view)>& take) {
  std::vector<net::Address> addresses = from_flag("MISHAP_API", net::resolve_now(server.host));
  for (net::Address& address : addresses) address = address.with_port(server.port);
  auto socket = co_await net::connect_to(addresses);
  if (!socket) throw control::NotFound(fmt::format("mishap is not running at {}: {}", server.url(), socket.error()));
  Discarder owner;
  const auto stream = http1::send_request(
      std::make_unique<http1::OriginLink>(std::make_unique<net::Connection>(std::move(*socket))), owner, request);
  stream::MemorySource source(body);
  co_await stream::pump(source, stream->request_body());
  const auto head = co_await stream->read_head();
  std::string error;
  stream::Piece piece;
  while (head && !piece.last) {
    piece = co_await stream->response_body().read();
    if (head->status < 300) {
      take(piece.data);
    } else {
      error += piece.data;
    }
  }
  if (!head || piece.failure) throw control::NotFound("the server stopped before it had answered");
  if (head->status >= 300) throw_for(head->status, error);
}

}  // namespace

Client::Client(const Environment& environment, Duration patience) : token_(environment.get("MISHAP_TOKEN")) {
  std::string url = environment.get("MISHAP_API");
  const bool named = !url.empty();
  if (!named || token_.empty()) {
    const control::StateFolder folder(environment);
    if (!named) url = await_announcement(folder, patience);
    token_ = trim(read_file(folder.token_file()).value_or(""));
  }
  server_ = from_flag("MISHAP_API", http::locate(url.contains("://") ? url : "http://" + url)).origin;
}

void Client::stream(std::string_view method, std::initializer_list<std::string_view> path, const Query& query,
                    std::string_view body, const std::function<void(std::string_view)>& take) const {
  http::Request request;
  request.method = method;
  request.target = "/api";
  for (const std::string_view segment : path) {
    if (segment.empty()) throw UsageError("a name cannot be empty");
    request.target += "/" + http::percent_encode(segment);
  }
  char separator = '?';
  for (const auto& [name, value] : query)
    request.target += fmt::format("{}{}={}", std::exchange(separator, '&'), name, http::percent_encode(value));
  request.headers.add("Host", "localhost");
  request.headers.add("Authorization", "Bearer " + token_);
  request.set_body_size(body.size());
  async::block_on([&] { return exchange(server_, request, body, take); });
}

Json Client::call(std::string_view method, std::initializer_list<std::string_view> path, const Query& query,
                  std::string_view body) const {
  std::string text;
  stream(method, path, query, body, [&](std::string_view piece) { text += piece; });
  auto json = parse_json(text, Numbers::Parsed);
  if (!json) throw SetupError("the server's answer is not JSON; is MISHAP_API right?");
  return std::move(*json);
}

}  // namespace mishap::api
