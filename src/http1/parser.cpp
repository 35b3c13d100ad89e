#include "http1/parser.hpp"

#include <boost/beast/http/basic_parser.hpp>

namespace mishap::http1 {
namespace {

namespace beast = boost::beast;
using BeastView = beast::string_view;
using Error = beast::error_code;

std::string_view view(BeastView text) { return {text.data(), text.size()}; }
http::Version version_of(int number) { return number == 10 ? http::Version::Http10 : http::Version::Http11; }

/// Beast's parser with every callback doing nothing, and no limits of its own.
template <bool IsRequest>
class QuietParser : public beast::http::basic_parser<IsRequest> {
 public:
  QuietParser() {
    this->header_limit(2 * http::kMaxHeadSize);
    this->body_limit(boost::none);
  }
  size_t feed(std::string_view input, Error& error) {
    return this->put(boost::asio::const_buffer(input.data(), input.size()), error);
  }

 private:
  void on_request_impl(beast::http::verb, BeastView, BeastView, int, Error&) override {}
  void on_response_impl(int, BeastView, int, Error&) override {}
  void on_header_impl(Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  size_t on_body_impl(BeastView, Error&) override { return 0; }
  void on_chunk_header_impl(uint64_t, BeastView, Error&) override {}
  size_t on_chunk_body_impl(uint64_t, BeastView, Error&) override { return 0; }
  void on_finish_impl(Error&) override {}
};

/// Fills in a Request or a Response. Fields are indexed where they lie, in one copy of their lines.
template <class Message>
class HeadParser final : public QuietParser<std::is_same_v<Message, http::Request>> {
 public:
  explicit HeadParser(Message& message) : message_(message) {}

  Result<void> parse(std::string_view head) {
    const size_t start = head.find('\n') + 1;
    if (head.size() < start + 2) return fail("bad line ending");
    lines_ = head.substr(start, head.size() - start - 2);
    message_.headers.adopt_lines(lines_);
    Error error;
    this->feed(head, error);
    if (error) return fail(error == beast::http::error::need_more ? "bad line ending" : error.message());
    message_.body_size.reset();
    if (const auto length = this->content_length()) message_.body_size = *length;
    return {};
  }

 private:
  void on_request_impl(beast::http::verb, BeastView method, BeastView target, int version, Error&) override {
    if constexpr (std::is_same_v<Message, http::Request>) {
      message_.method = view(method);
      message_.target = view(target);
      message_.version = version_of(version);
    }
  }
  void on_response_impl(int status, BeastView reason, int version, Error&) override {
    if constexpr (std::is_same_v<Message, http::Response>) {
      message_.status = status;
      message_.reason = view(reason);
      message_.version = version_of(version);
    }
  }
  void on_field_impl(beast::http::field, BeastView name, BeastView value, Error& error) override {
    const auto line_start = static_cast<size_t>(name.data() - lines_.data());
    // Beast joins a folded value in a buffer of its own.
    if (value.empty()) {
      message_.headers.index(line_start, name.size(), line_start + name.size(), 0);
    } else if (std::less_equal()(name.data(), value.data()) &&
               std::less()(value.data(), lines_.data() + lines_.size())) {
      message_.headers.index(line_start, name.size(), static_cast<size_t>(value.data() - lines_.data()), value.size());
    } else {
      error = beast::http::error::bad_obs_fold;
    }
  }

  Message& message_;
  std::string_view lines_;
};

std::string mend(std::string_view head) {
  std::string status_line(trim(take_until(head, '\n')));
  if (std::ranges::count(status_line, ' ') == 1) status_line += ' ';
  http::Headers headers;
  while (!head.empty()) {
    std::string_view line = take_until(head, '\n');
    if (!line.contains(':')) continue;
    const std::string_view name = trim(take_until(line, ':'));
    std::string value(trim(line));
    while (head.starts_with(' ') || head.starts_with('\t')) value.append(" ").append(trim(take_until(head, '\n')));
    headers.add(name, value);
  }
  // Transfer-Encoding overrides Content-Length (RFC 9112, 6.3), and only one of them may go on.
  const std::string coding(headers.get("transfer-encoding"));
  if (iequals(coding, "chunked")) headers.set("transfer-encoding", coding);
  headers.erase(coding.empty() || iequals(coding, "identity") ? "transfer-encoding" : "content-length");
  return status_line + "\r\n" + std::string(headers.lines()) + "\r\n";
}

size_t count_fields(const http::Headers& headers, std::string_view name) {
  size_t count = 0;
  for (const http::Field field : headers) count += iequals(field.name, name) ? 1 : 0;
  return count;
}

}  // namespace

std::optional<size_t> HeadScanner::find_end(std::string_view input) {
  for (size_t at = input.find('\n', scanned_); at != std::string_view::npos; at = input.find('\n', at + 1)) {
    if ((at >= 1 && input[at - 1] == '\n') || (at >= 2 && input[at - 1] == '\r' && input[at - 2] == '\n'))
      return at + 1;
  }
  scanned_ = input.size();
  return std::nullopt;
}

Likeness judge_start(std::string_view input) {
  constexpr size_t kLongestMethod = 32;
  const std::string_view method = input.substr(0, std::min(input.find(' '), kLongestMethod + 1));
  if (!input.empty() && (!http::is_token(method) || method.size() > kLongestMethod)) return Likeness::NotRequest;
  const size_t line_end = input.find('\n');
  if (line_end == std::string_view::npos) return Likeness::TooShortToTell;
  const std::string_view line = trim(input.substr(0, line_end));
  return line.ends_with(" HTTP/1.1") || line.ends_with(" HTTP/1.0") ? Likeness::Request : Likeness::NotRequest;
}

Result<void> parse_request(std::string_view head, http::Request& request) {
  if (auto parsed = HeadParser(request).parse(head); !parsed) return parsed;
  if (request.headers.has("transfer-encoding")) {
    if (request.body_size) return fail("it has both Content-Length and Transfer-Encoding");
    if (request.version == http::Version::Http10) return fail("HTTP/1.0 has no Transfer-Encoding");
    if (!is_chunked(request.headers) || count_fields(request.headers, "transfer-encoding") > 1) {
      return fail("its Transfer-Encoding does not end in one 'chunked'");
    }
  } else if (!request.body_size) {
    request.body_size = 0;
  }
  if (count_fields(request.headers, "host") > 1) return fail("it has more than one Host");
  return {};
}

Result<http::Response> parse_response(std::string_view head, std::string_view request_method) {
  http::Response response;
  Result<void> parsed = HeadParser(response).parse(head);
  if (!parsed || (response.body_size && response.headers.has("transfer-encoding")))
    parsed = HeadParser(response).parse(mend(head));
  if (!parsed) return fail(parsed.error());
  if (response.status < 100) return fail("bad status");
  if (response.switches_protocols()) {
    response.body_size.reset();
  } else if (!http::may_have_body(request_method, response.status)) {
    response.body_size = 0;
  }
  return response;
}

bool is_chunked(const http::Headers& headers) {
  if (!headers.has("transfer-encoding")) return false;
  bool last = false;
  for (http::Field field : headers) {
    while (iequals(field.name, "transfer-encoding") && !field.value.empty()) {
      if (last) return false;
      last = iequals(trim(take_until(field.value, ',')), "chunked");
    }
  }
  return last;
}

bool is_persistent(const http::Head& head) {
  if (head.version == http::Version::Http10) return head.headers.has_token("connection", "keep-alive");
  return !head.headers.has_token("connection", "close");
}

class ChunkedDecoder::Parser final : public QuietParser<false> {
 public:
  Step step;
  http::Headers* trailers = nullptr;

 private:
  void on_field_impl(beast::http::field, BeastView name, BeastView value, Error&) override {
    if (trailers != nullptr) trailers->add(view(name), view(value));
  }
  size_t on_chunk_body_impl(uint64_t left, BeastView data, Error&) override {
    step.data = view(data);
    step.chunk_left = left;
    return data.size();
  }
};

ChunkedDecoder::ChunkedDecoder() : parser_(std::make_unique<Parser>()) {
  // Beast decodes chunks only after a head that announces them.
  Error error;
  parser_->feed("HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n", error);
}

ChunkedDecoder::~ChunkedDecoder() = default;

ChunkedDecoder::Step ChunkedDecoder::next(std::string_view input, http::Headers& trailers) {
  Step& step = parser_->step = {};
  parser_->trailers = &trailers;
  Error error;
  while (!error && step.data.empty() && !parser_->is_done() && step.used < input.size()) {
    step.used += parser_->feed(input.substr(step.used), error);
  }
  step.done = parser_->is_done();
  step.malformed = error && (error != beast::http::error::need_more || input.size() - step.used > http::kMaxHeadSize);
  return step;
}

}  // namespace mishap::http1
