#include "proxy/faults/faults.hpp"

namespace mishap::proxy {

Task<> answer(const faults::Action& action, Answering scene) {
  return std::visit(
      [&](const auto& fault) -> Task<> {
        if constexpr (requires { proxy::apply(fault, scene); }) {
          return proxy::apply(fault, scene);
        } else {
          throw std::logic_error("this fault does not answer for the origin");
        }
      },
      action);
}

Task<> deliver(const faults::Action& action, Delivery& delivery, Firing& firing) {
  return std::visit(
      [&](const auto& fault) {
        if constexpr (requires { proxy::apply(fault, delivery, firing); }) {
          return delivery.head().has_body() ? proxy::apply(fault, delivery, firing)
                                            : delivery.let_through(firing, "the response has no body");
        } else {
          return delivery.pass_on();  // Stale, with nothing kept yet.
        }
      },
      action);
}

}  // namespace mishap::proxy
