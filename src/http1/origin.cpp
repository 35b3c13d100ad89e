#include "http1/origin.hpp"

#include <fmt/format.h>

#include "http1/body.hpp"

namespace mishap::http1 {
namespace {

using End = net::Connection::End;
using stream::Failure;
using stream::NoResponse;
using HeadResult = std::expected<http::Response, NoResponse>;

Task<HeadResult> read_response(net::Connection& connection, std::string_view method) {
  const auto malformed = [](std::string_view why) {
    return std::unexpected(NoResponse{.problem = fmt::format("its response is not valid HTTP: {}", why)});
  };
  HeadScanner scanner;
  for (;;) {
    // Some servers send a spare line end after a body.
    while (connection.input().starts_with("\r\n")) connection.consume(2);
    const std::string_view input = connection.input();
    if (!std::string_view("HTTP/").starts_with(input.substr(0, 5)) && input != "\r")
      co_return malformed("bad status line");
    const std::optional<size_t> size = scanner.find_end(input);
    if (size.value_or(input.size()) > http::kMaxHeadSize) {
      co_return malformed("its head is larger than the limit of " + format_size(http::kMaxHeadSize));
    }
    if (size) {
      auto response = parse_response(input.substr(0, *size), method);
      if (!response) co_return malformed(response.error());
      connection.consume(*size);
      co_return std::move(*response);
    }
    if (connection.end() != End::NotYet) co_return std::unexpected(NoResponse{.failure = failure_of(connection)});
    co_await connection.more_input();
  }
}

/// A changed copy, if a request that came as HTTP/2 cannot go as it is.
std::optional<http::Request> adapt(const http::Request& request) {
  if (request.version != http::Version::Http2) return std::nullopt;
  const bool needs_length =
      request.has_body() || request.method == "POST" || request.method == "PUT" || request.method == "PATCH";
  if (!needs_length && !request.headers.has("cookie")) return std::nullopt;
  http::Request copy = request;
  copy.version = http::Version::Http11;
  if (needs_length) copy.set_body_size(request.body_size);
  // HTTP/2 may split cookies into many fields, and HTTP/1 allows one.
  std::string cookies;
  for (const http::Field field : request.headers) {
    if (field.name == "cookie") cookies.append(cookies.empty() ? "" : "; ").append(field.value);
  }
  if (!cookies.empty()) copy.headers.set("cookie", cookies);
  return copy;
}

class Stream final : public stream::OriginStream {
 public:
  Stream(std::unique_ptr<OriginLink> link, LinkOwner& owner, const http::Request& request)
      : link_(std::move(link)),
        connection_(*link_->connection),
        owner_(owner),
        request_(request),
        reader_(connection_),
        writer_(connection_),
        start_(connection_.position()) {
    ++link_->requests;
    const std::optional<http::Request> adapted = adapt(request);
    send_head(adapted ? *adapted : request);
  }

  ~Stream() override {
    const bool reusable = persistent_ && answered_ && reader_.done() && writer_.done();
    owner_.take_back(std::move(link_), reusable);
  }

  stream::Sink& request_body() override { return writer_; }
  stream::Source& response_body() override { return reader_; }
  Task<HeadResult> read_head() override;
  bool can_half_close() const override { return true; }
  void half_close() override {
    persistent_ = false;
    connection_.end_output();
  }
  void abort(Failure) override {
    persistent_ = false;
    connection_.sever();
  }
  Task<> departure() override { return connection_.ended(); }

 private:
  void send_head(const http::Request& head) {
    const bool credentials = !link_->proxy_credentials.empty();
    write_head(connection_,
               {head.method, " ", link_->target_prefix, head.target, " ", version_text(head.version),
                credentials ? "\r\nProxy-Authorization: " : "", link_->proxy_credentials},
               head.headers);
    writer_.start(framing_of(head));
    persistent_ = is_persistent(head);
  }
  void explain(NoResponse& none) const;

  std::unique_ptr<OriginLink> link_;
  net::Connection& connection_;
  LinkOwner& owner_;
  const http::Request& request_;
  BodyReader reader_;
  BodyWriter writer_;
  uint64_t start_;
  bool persistent_ = false;
  bool answered_ = false;
};

Task<HeadResult> Stream::read_head() {
  HeadResult head = co_await read_response(connection_, request_.method);
  if (!head) {
    explain(head.error());
  } else if (head->switches_protocols()) {
    persistent_ = false;
    reader_.start(Framing::UntilClose);
    writer_.start(Framing::UntilClose);
  } else if (!head->is_interim()) {
    const Framing framing = framing_of(*head);
    reader_.start(framing, head->body_size.value_or(0));
    persistent_ = persistent_ && is_persistent(*head) && framing != Framing::UntilClose;
    answered_ = true;
  }
  co_return head;
}

void Stream::explain(NoResponse& none) const {
  // Only an idle connection that the origin closed is mishap's to make up for. A new one would fail the client too.
  none.unprocessed = link_->requests > 1 && connection_.input().empty() && connection_.closed_before(start_);
  const net::TlsSession* tls = connection_.tls();
  if (tls != nullptr) none.tls_error = tls->error();
}

}  // namespace

std::unique_ptr<stream::OriginStream> send_request(std::unique_ptr<OriginLink> link, LinkOwner& owner,
                                                   const http::Request& request) {
  return std::make_unique<Stream>(std::move(link), owner, request);
}

Task<Result<void>> open_tunnel(net::Connection& proxy, std::string host_port, std::string credentials) {
  http::Headers headers;
  headers.add("Host", host_port);
  if (!credentials.empty()) headers.add("Proxy-Authorization", credentials);
  write_head(proxy, {"CONNECT ", host_port, " HTTP/1.1"}, headers);
  const HeadResult head = co_await read_response(proxy, "HEAD");  // Like HEAD's, its answer has no body.
  if (!head) co_return fail(head.error().problem.empty() ? "it closed the connection" : head.error().problem);
  if (head->status / 100 != 2)
    co_return fail(fmt::format("it answered {} {}", head->status, http::reason_phrase(head->status)));
  co_return Result<void>();
}

}  // namespace mishap::http1
