#include "proxy/recorder.hpp"

#include "base/timestamp.hpp"

namespace mishap::proxy {
namespace {

using traffic::Record;
using Ending = traffic::Attempt::Ending;

/// The referee tells bodies apart by this much of them, and their length.
constexpr size_t kJudgedBody = 256 * kKiB;

std::optional<Duration> retry_after_in(const http::Headers& headers) {
  constexpr double kMostSeconds = 1e8;
  for (const auto& [name, unit] : {std::pair{"retry-after-ms", 1e-3}, std::pair{"retry-after", 1.0}}) {
    const auto number = parse_number<double>(headers.get(name));
    if (number && *number >= 0) return from_seconds(std::min(*number * unit, kMostSeconds));
  }
  const auto date =
      headers.has("retry-after") ? parse_http_date(std::string(headers.get("retry-after"))) : std::nullopt;
  if (!date) return std::nullopt;
  // A date is in whole seconds, and so is many a client's idea of now.
  return std::max<Duration>(*date - std::chrono::system_clock::now() - 1s, 0s);
}

bool has_grpc_error(const http::Headers& headers) { return headers.find("grpc-status").value_or("0") != "0"; }

}  // namespace

Recorder::Recorder(Context& context, stream::ClientStream& client, const Passage& passage, faults::Peer& peer)
    : client_(client),
      shared_(context.shared),
      passage_(passage),
      key_(traffic::Referee::key_of(client.request(), passage.site->origin())),
      upload_(client.request_body(), record_, shared_.capture ? shared_.capture->limits().request_body : kJudgedBody),
      download_(client.response_body(), record_, shared_.capture ? shared_.capture->limits().response_body : 0) {
  record_.attempt.number = passage.number;
  record_.attempt.started = Clock::now();
  record_.request_body.ended = !client.request().has_body();
  if (passage.process != nullptr) record_.attempt.connected = passage.process->take_opening();
  if (shared_.referee->awaits(key_)) identify_client();
  if (!shared_.capture) return;
  move_before(context.in_flight);
  record_.captured = true;
  record_.started = std::chrono::system_clock::now();
  record_.origin = passage.site->origin();
  record_.request = client.request();
  record_.app = peer.app_names();
  identify_client();
}

Recorder::~Recorder() {
  traffic::Attempt& attempt = record_.attempt;
  attempt.ended = Clock::now();
  if (attempt.status == 0) attempt.answered = attempt.ended;
  if (attempt.failed()) identify_client();
  // What mishap sends by itself says nothing about an app.
  if (passage_.process != nullptr) shared_.referee->take(key_, client_.request(), passage_.site->origin(), record_);
  if (!record_.captured) return;
  record_.duration = attempt.ended - attempt.started;
  record_.in_flight = false;
  attempt.experiment = nullptr;  // Or the capture would keep a scenario's stale responses alive.
  attempt.fault = nullptr;
  if (record_.failure.empty() && !record_.response_body.ended) record_.failure = traffic::kClientLeft;
  shared_.capture->add(std::allocate_shared<Record>(PoolAllocator<Record>(), std::move(record_)));
}

void Recorder::identify_client() {
  if (passage_.process == nullptr || record_.attempt.client != 0) return;
  record_.attempt.client = passage_.process->identity();
  record_.attempt.connection = passage_.process->life();
}

std::shared_ptr<const Record> Recorder::copy_so_far() const {
  auto copy = std::make_shared<Record>(record_);
  copy->duration = Clock::now() - record_.attempt.started;
  return copy;
}

void Recorder::send_head(const http::Response& head) {
  if (!head.is_interim()) {
    traffic::Attempt& attempt = record_.attempt;
    attempt.answered = Clock::now();
    attempt.status = head.status;
    attempt.grpc_error = has_grpc_error(head.headers);
    if (attempt.failed()) {
      attempt.retry_after = retry_after_in(head.headers);
      identify_client();
    }
    if (record_.captured) record_.response = head;
  }
  client_.send_head(head);
}

void Recorder::abort(stream::Failure how) {
  if (client_closed_ && record_.failure.empty()) return client_.abort(how);
  record_.attempt.ending = Ending::Broken;
  identify_client();
  if (record_.captured && record_.failure.empty())
    record_.failure =
        how.kind == stream::Failure::Kind::Reset ? "Connection reset by the origin" : "Connection closed by the origin";
  client_.abort(how);
}

Task<stream::Piece> Recorder::Upload::read() {
  const stream::Piece piece = co_await source_.read();
  // What follows an upgrade is not the request's body.
  if (!record_.request_body.ended) {
    record_.request_body.add(piece.data, cap_);
    record_.request_body.ended = piece.last && !piece.failure;
  }
  co_return piece;
}

void Recorder::Download::write(std::string_view data, uint64_t chunk_left) {
  if (record_.request.method != "HEAD") record_.response_body.add(data, cap_);
  sink_.write(data, chunk_left);
}

void Recorder::Download::finish(const stream::Tail& tail) {
  record_.response_body.ended = true;
  record_.attempt.ending = Ending::Whole;
  record_.attempt.grpc_error = record_.attempt.grpc_error || has_grpc_error(tail.trailers);
  if (record_.captured) record_.trailers = tail.trailers;
  sink_.finish(tail);
}

}  // namespace mishap::proxy
