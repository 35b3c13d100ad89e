// An HTTP/1.1 load generator that can go through a proxy, which wrk and h2load cannot. It only dials 127.0.0.1.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "async/task_group.hpp"
#include "base/file.hpp"
#include "http/url.hpp"
#include "http1/origin.hpp"
#include "net/socket.hpp"
#include "net/tls_context.hpp"
#include "stream/pump.hpp"

namespace mishap::bench {
namespace {

struct Options {
  std::string url;
  uint16_t port = 0;
  bool proxy = false;
  std::string roots_file;
  std::string body_file;
  size_t connections = 64;
  uint64_t requests = 10'000;
  bool reconnect = false;
  bool hold = false;
  bool numbered = false;
  int status = 200;
};

template <class T>
T must(Result<T> result) {
  return from_flag("failed", std::move(result));
}

void must(const Result<void>& result) {
  if (!result) throw SetupError(result.error());
}

class Load {
 public:
  Load(const Options& options, const net::Roots& roots) : options_(options), tls_(roots), left_(options.requests) {
    const http::UrlParts parts = http::split_url(options.url);
    origin_ = http::Origin::from(parts).value_or(origin_);
    request_.method = "GET";
    request_.target = options.proxy && !origin_.tls ? options.url : std::string(parts.target);
    request_.headers.add("Host", parts.authority);
    request_.headers.add("User-Agent", "mishap-load/1");
    request_.headers.add("Accept", "*/*");
    if (options.body_file.empty()) return;
    body_ = must(read_file(options.body_file));
    request_.method = "POST";
    request_.headers.add("Content-Type", "application/json");
    request_.set_body_size(body_.size());
  }

  /// Stops the loop when it is the last to finish, or on any failure.
  Task<> client() {
    Slot slot;
    try {
      while (left_ > 0) {
        --left_;
        if (!slot.link) slot.link = std::make_unique<http1::OriginLink>(co_await connect());
        co_await fetch(slot);
        if (options_.reconnect) slot.link.reset();
      }
    } catch (const std::exception& error) {
      error_ = error.what();
    }
    if (++finished_ == options_.connections || !error_.empty()) async::Loop::current().stop();
    co_await async::forever();
  }

  const std::string& error() const { return error_; }

 private:
  struct Slot final : http1::LinkOwner {
    void take_back(std::unique_ptr<http1::OriginLink> used, bool reusable) override {
      link = reusable ? std::move(used) : nullptr;
    }
    std::unique_ptr<http1::OriginLink> link;
  };

  Task<std::unique_ptr<net::Connection>> connect() {
    const std::vector addresses{net::Address::loopback(AF_INET, options_.port)};
    auto connection = std::make_unique<net::Connection>(must(co_await net::connect_to(addresses)));
    if (origin_.tls) {
      if (options_.proxy) must(co_await http1::open_tunnel(*connection, origin_.host_port(), ""));
      const std::array protocols{net::kHttp1Protocol};
      must(co_await connection->secure(tls_.session(origin_.host, protocols)));
    }
    co_return connection;
  }

  Task<> fetch(Slot& slot) {
    std::optional<http::Request> numbered;
    if (options_.numbered) numbered.emplace(request_).target += std::to_string(left_);
    const auto stream = http1::send_request(std::move(slot.link), slot, numbered ? *numbered : request_);
    stream::MemorySource body(body_);
    co_await stream::pump(body, stream->request_body());
    const auto head = co_await stream->read_head();
    if (!head || head->status != options_.status)
      throw SetupError(fmt::format("expected {}, got {}", options_.status, head ? head->status : 0));
    if (!co_await stream::discard(stream->response_body())) throw SetupError("a body broke off");
  }

  const Options& options_;
  net::TlsClient tls_;
  http::Origin origin_;
  http::Request request_;
  std::string body_;
  uint64_t left_;
  size_t finished_ = 0;
  std::string error_;
};

int run(int argc, char** argv) {
  Options options;
  CLI::App app(
      "Sends requests to a port on 127.0.0.1, and fails unless each gets a whole response with the right status.");
  app.add_option("url", options.url)->required();
  app.add_option("--port", options.port, "Where to connect")->required();
  app.add_flag("--proxy", options.proxy, "The port is a forward proxy");
  app.add_option("--roots", options.roots_file, "The only certificates to trust");
  app.add_option("--body", options.body_file, "POST this file");
  app.add_option("--connections", options.connections);
  app.add_option("--requests", options.requests);
  app.add_option("--status", options.status);
  app.add_flag("--reconnect", options.reconnect, "A new connection for each request");
  app.add_flag("--numbered", options.numbered, "Each request's URL ends in a number of its own");
  app.add_flag("--hold", options.hold, "At the end, say so and keep the connections until standard input closes");
  CLI11_PARSE(app, argc, argv);

  net::Roots roots;
  if (!options.roots_file.empty()) roots.add_pem(must(read_file(options.roots_file)));
  async::Loop loop;
  Load load(options, roots);
  async::TaskGroup clients;
  for (size_t i = 0; i < options.connections; ++i) clients.spawn(load.client());
  loop.run();
  if (!load.error().empty()) throw SetupError(load.error());
  if (options.hold) {
    write_all(STDOUT_FILENO, "holding\n");
    std::cin.get();
  }
  return 0;
}

}  // namespace
}  // namespace mishap::bench

int main(int argc, char** argv) {
  try {
    return mishap::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
