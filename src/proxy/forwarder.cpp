#include "proxy/forwarder.hpp"

#include "proxy/dialer.hpp"
#include "stream/paced_source.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

using stream::Failure;

/// A request that the origin certainly did not process is sent again if its body is no larger.
constexpr size_t kReplayableBody = 64 * kKiB;
constexpr int kMostAttempts = 3;

}  // namespace

Forwarder::Forwarder(stream::ClientStream& client, ClientTraits traits, Budget& budget)
    : client_(client), traits_(traits), request_body_(client.request_body(), budget, kReplayableBody) {}

void Forwarder::invite_body() {
  if (client_.request().expects_continue() && !std::exchange(invited_, true))
    client_.send_head(http::Response::with_status(100));
}

Task<std::expected<http::Response, Unanswered>> Forwarder::fetch_head(Upstream& upstream, bool with_hints) {
  if (latency_ > 0s) co_await async::sleep(latency_);
  for (int attempt = 1;; ++attempt) {
    Upstream::Opened opened = co_await upstream.send(client_.request(), traits_);
    if (!opened)
      co_return std::unexpected(
          Unanswered{.failure = {.whole_connection = true}, .unreachable = true, .problem = opened.error()});
    origin_ = std::move(*opened);
    start_upload();
    auto head = co_await read_final_head(with_hints);
    if (head) co_return std::move(*head);
    abandon();
    const stream::NoResponse& none = head.error();
    if (none.unprocessed && attempt < kMostAttempts && request_body_.rewind()) {
      traits_.fresh = true;
      continue;
    }
    Unanswered unanswered{.failure = none.failure};
    if (!none.problem.empty()) unanswered.problem = upstream.origin().host_port() + ": " + none.problem;
    if (!none.tls_error.empty()) unanswered.problem = explain_tls_failure(upstream.origin(), none.tls_error);
    co_return std::unexpected(std::move(unanswered));
  }
}

Task<std::expected<http::Response, stream::NoResponse>> Forwarder::read_final_head(bool with_hints) {
  for (;;) {
    auto head = co_await origin_->read_head();
    if (head && head->switches_protocols() && !client_.request().wants_upgrade()) {
      co_return std::unexpected(stream::NoResponse{.problem = "it switched protocols without being asked to"});
    }
    if (!head || !head->is_interim()) co_return head;
    if (head->status == 100 ? !invited_ : with_hints) client_.send_head(*head);
    co_await client_.response_body().drained();
  }
}

void Forwarder::start_upload() {
  if (client_.request().has_body() || half_closed_) {
    if (pace_ != nullptr) paced_body_ = std::make_unique<stream::PacedSource>(request_body_, *pace_);
    upload_ = upload(paced_body_ ? *paced_body_ : request_body_);
    upload_.start();
  } else {
    origin_->request_body().finish({});
  }
}

Task<> Forwarder::upload(stream::Source& from) {
  uploading_ = true;
  const stream::Pumped pumped = co_await stream::pump(from, origin_->request_body());
  uploading_ = false;
  if (pumped.failure && (pumped.failure->kind == Failure::Kind::Reset || !can_half_close())) {
    abort(*pumped.failure);
  } else if (pumped.failure || half_closed_) {
    half_close();
  }
}

void Forwarder::relay_upgraded_input() {
  upgraded_ = true;
  upload_ = upload(client_.request_body());
  upload_.start();
}

Task<> Forwarder::finish_upload() {
  if (!uploading_) co_return;
  if (upgraded_) {
    co_await upload_;
  } else if (!co_await async::until(std::move(upload_), origin_->departure())) {
    client_.end_after_response();
  }
}

void Forwarder::abandon() {
  upload_.cancel();
  uploading_ = false;
  origin_.reset();
}

void Forwarder::half_close() {
  half_closed_ = true;
  if (origin_ && !uploading_) origin_->half_close();
}

void Forwarder::abort(Failure how) {
  if (origin_) origin_->abort(how);
}

}  // namespace mishap::proxy
