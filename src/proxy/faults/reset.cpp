#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

Task<> apply(const faults::Reset&, Answering scene) {
  scene.firing.fire("Connection reset");
  scene.client.abort(stream::Failure::reset());
  co_return;
}

}  // namespace mishap::proxy
