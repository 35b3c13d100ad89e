#include "proxy/recorder.hpp"

namespace mishap::proxy {

using traffic::Record;

Recorder::Recorder(stream::ClientStream& client, traffic::Capture& capture, async::Link& in_flight)
    : client_(client),
      capture_(capture),
      upload_(client.request_body(), *record_),
      download_(client.response_body(), *record_) {
  move_before(in_flight);
  record_->started = std::chrono::system_clock::now();
  record_->request = client.request();
  record_->request_body.ended = !client.request().has_body();
}

Recorder::~Recorder() {
  record_->duration = Clock::now() - start_;
  record_->in_flight = false;
  if (record_->failure.empty() && !record_->response_body.ended) record_->failure = "The client left";
  capture_.add(std::move(record_));
}

std::shared_ptr<const Record> Recorder::copy_so_far() const {
  auto copy = std::make_shared<Record>(*record_);
  copy->duration = Clock::now() - start_;
  return copy;
}

void Recorder::send_head(const http::Response& head) {
  if (!head.is_interim()) {
    record_->until_head = Clock::now() - start_;
    record_->response = head;
  }
  client_.send_head(head);
}

void Recorder::abort(stream::Failure how) {
  if (record_->failure.empty())
    record_->failure =
        how.kind == stream::Failure::Kind::Reset ? "Connection reset by the origin" : "Connection closed by the origin";
  client_.abort(how);
}

Task<stream::Piece> Recorder::Upload::read() {
  const stream::Piece piece = co_await source_.read();
  // What follows an upgrade is not the request's body.
  if (!record_.request_body.ended) {
    record_.request_body.add(piece.data, Record::kRequestCap);
    record_.request_body.ended = piece.last && !piece.failure;
  }
  co_return piece;
}

void Recorder::Download::write(std::string_view data, uint64_t chunk_left) {
  if (record_.request.method != "HEAD") record_.response_body.add(data, Record::kResponseCap);
  sink_.write(data, chunk_left);
}

void Recorder::Download::finish(const stream::Tail& tail) {
  record_.response_body.ended = true;
  sink_.finish(tail);
}

}  // namespace mishap::proxy
