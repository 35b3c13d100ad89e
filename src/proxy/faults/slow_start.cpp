#include "async/loop.hpp"
#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

Task<> apply(const faults::SlowStart& slow, Delivery& delivery, Firing& firing) {
  firing.fire("Held the body back for " + format_duration(slow.wait));
  delivery.send_head();
  co_await async::sleep(slow.wait);
  co_await delivery.pass_on();
}

}  // namespace mishap::proxy
