#include "async/loop.hpp"
#include "proxy/faults/faults.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

/// Takes the request's body, so that the client gets as far as waiting for an answer.
Task<> listen_in_silence(stream::ClientStream& client) {
  co_await stream::discard(client.request_body());
  co_await async::forever();
}

}  // namespace

Task<> apply(const faults::Timeout& timeout, Answering scene) {
  scene.firing.fire_failure("Timed out: no answer for " + format_duration(timeout.wait));
  co_await async::within(timeout.wait, listen_in_silence(scene.client));
  scene.client.abort(stream::Failure::closed());
}

}  // namespace mishap::proxy
