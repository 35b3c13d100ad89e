#include "http1/server.hpp"

#include <fmt/format.h>

#include "http1/body.hpp"
#include "stream/pump.hpp"

namespace mishap::http1 {
namespace {

using End = net::Connection::End;
using http::Version;
using stream::Failure;

constexpr Duration kPipelinePatience = 5s;

class ServerStream final : public stream::ClientStream {
 public:
  ServerStream(net::Connection& connection, stream::Handler& handler)
      : connection_(connection), handler_(handler), reader_(connection), writer_(connection) {}

  /// False if there is none, in which case the connection has been dealt with.
  Task<bool> read_request();
  /// After the handler: false if the connection has ended, true if it is ready for another request.
  Task<bool> conclude();

  http::Request& request() override { return request_; }
  stream::Source& request_body() override { return reader_; }
  void send_head(const http::Response& head) override;
  stream::Sink& response_body() override { return writer_; }
  void end_after_response() override { must_close_ = true; }
  void abort(Failure how) override { failure_ = how; }
  Task<std::optional<Failure>> departure() override;

 private:
  std::optional<http::Response> adapt(const http::Response& head) const;
  void write(const http::Response& head);
  Task<> breakage() {
    while (!connection_.broken()) co_await connection_.change();
  }
  Task<> turn_away(int status, std::string_view why) {
    handler_.on_refused(why);
    return refuse(connection_, status, why);
  }

  net::Connection& connection_;
  stream::Handler& handler_;
  http::Request request_;
  BodyReader reader_;
  BodyWriter writer_;
  std::optional<Failure> failure_;
  bool must_close_ = false;
  bool head_sent_ = false;
  bool upgraded_ = false;
};

Task<bool> ServerStream::read_request() {
  HeadScanner scanner;
  std::optional<size_t> size = scanner.find_end(connection_.input());
  while (!size && connection_.input().size() <= http::kMaxHeadSize) {
    if (judge_start(connection_.input()) == Likeness::NotRequest) {
      co_await turn_away(400, "this is not an HTTP/1 request");
      co_return false;
    }
    if (connection_.end() != End::NotYet) {
      co_await turn_away(400, "the request's head is incomplete");
      co_return false;
    }
    co_await connection_.more_input();
    size = scanner.find_end(connection_.input());
  }
  if (!size || *size > http::kMaxHeadSize) {
    co_await turn_away(431, "the request's head is larger than the limit of " + format_size(http::kMaxHeadSize));
    co_return false;
  }
  if (const auto parsed = parse_request(connection_.input().substr(0, *size), request_); !parsed) {
    co_await turn_away(400, "malformed request: " + parsed.error());
    co_return false;
  }
  connection_.consume(*size);
  reader_.start(framing_of(request_), request_.body_size.value_or(0));
  co_return true;
}

/// A changed copy, if this client cannot take the head as it is.
std::optional<http::Response> ServerStream::adapt(const http::Response& head) const {
  const bool from_http2 = head.version == Version::Http2;
  const bool unchunk = request_.version == Version::Http10 && head.headers.has("transfer-encoding");
  const bool unannounced =
      head.body_size && !head.headers.has("content-length") && http::may_have_body(request_.method, head.status);
  const bool announce_close = must_close_ && head.status >= 200 && is_persistent(head);
  if (!from_http2 && !unchunk && !unannounced && !announce_close) return std::nullopt;
  http::Response copy = head;
  if (from_http2) {
    copy.version = Version::Http11;
    copy.reason = http::reason_phrase(head.status);
  }
  if ((from_http2 || unannounced) && http::may_have_body(request_.method, head.status))
    copy.set_body_size(head.body_size);
  if (request_.version == Version::Http10) copy.headers.erase("transfer-encoding");
  if (announce_close) copy.headers.set("Connection", "close");
  return copy;
}

void ServerStream::send_head(const http::Response& head) {
  if (head.is_interim() && request_.version == Version::Http10) return;
  const std::optional<http::Response> adapted = adapt(head);
  write(adapted ? *adapted : head);
}

void ServerStream::write(const http::Response& head) {
  write_head(connection_, {version_text(head.version), " ", fmt::format_int(head.status).c_str(), " ", head.reason},
             head.headers);
  if (head.is_interim()) return;
  head_sent_ = true;
  upgraded_ = head.switches_protocols();
  if (upgraded_) reader_.start(Framing::UntilClose);
  const Framing framing = upgraded_                                           ? Framing::UntilClose
                          : http::may_have_body(request_.method, head.status) ? framing_of(head)
                                                                              : Framing::None;
  // An HTTP/1.0 client waits for the close unless it is told otherwise.
  const bool told = request_.version != Version::Http10 || head.headers.has_token("connection", "keep-alive");
  must_close_ =
      must_close_ || framing == Framing::UntilClose || !is_persistent(request_) || !is_persistent(head) || !told;
  writer_.start(framing, must_close_);
}

Task<std::optional<Failure>> ServerStream::departure() {
  co_await connection_.ended();
  // A close that follows further requests belongs to the last of them, unless this one holds them up for long.
  if (reader_.done() && !connection_.input().empty()) co_await async::within(kPipelinePatience, breakage());
  if (connection_.broken() || connection_.end() == End::Reset) co_return Failure::reset();
  co_return std::nullopt;
}

Task<bool> ServerStream::conclude() {
  if (writer_.done() && !failure_) {
    if (!must_close_ && (reader_.done() || co_await stream::discard(reader_)) &&
        (!connection_.congested() || co_await connection_.drained())) {
      co_return true;
    }
    co_await connection_.close();
  } else if (reader_.malformed() && !head_sent_) {
    co_await turn_away(400, "malformed request: bad chunk");
  } else if ((failure_ && failure_->kind == Failure::Kind::Reset) ||
             (writer_.framing() == Framing::UntilClose && !upgraded_)) {
    // Where only the close marks the end of the body, an ordinary close would look like success.
    co_await connection_.reset();
  } else {
    co_await connection_.close(/*ragged=*/true);
  }
  co_return false;
}

/// A function of its own, so that an idle connection does not hold its frame.
Task<bool> serve_one(net::Connection& connection, stream::Handler& handler, std::unique_ptr<http::Request>& tunnel) {
  ServerStream stream(connection, handler);
  if (!co_await stream.read_request()) co_return false;
  if (stream.request().method == "CONNECT") {
    tunnel = std::make_unique<http::Request>(std::move(stream.request()));
    co_return false;
  }
  co_await handler.handle(stream);
  co_return co_await stream.conclude();
}

}  // namespace

Task<std::unique_ptr<http::Request>> serve(net::Connection& connection, stream::Handler& handler) {
  std::unique_ptr<http::Request> tunnel;
  for (;;) {
    const std::string_view input = connection.input();
    connection.consume(std::min(input.size(), input.find_first_not_of("\r\n")));  // Some clients send a spare line end.
    if (!connection.input().empty()) {
      if (!co_await serve_one(connection, handler, tunnel)) co_return tunnel;
    } else if (connection.end() == End::NotYet) {
      co_await connection.more_input();
    } else {
      co_await connection.close();
      co_return nullptr;
    }
  }
}

Task<> refuse(net::Connection& connection, http::WholeResponse response) {
  response.head.headers.add("Connection", "close");
  write_head(connection, {"HTTP/1.1 ", std::to_string(response.head.status), " ", response.head.reason},
             response.head.headers);
  connection.write(response.body);
  co_await connection.close();
}

}  // namespace mishap::http1
