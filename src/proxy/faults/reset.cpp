#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

Task<> apply(const faults::Reset&, Answering scene) {
  scene.firing.fire_failure("Connection reset by failure scenario \"" + scene.firing.scenario_name() + "\"");
  scene.client.abort(stream::Failure::reset());
  co_return;
}

}  // namespace mishap::proxy
