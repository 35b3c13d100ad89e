#pragma once

#include "faults/fault.hpp"
#include "proxy/faults/delivery.hpp"

/// How each fault is carried out, one to a file. None knows which protocol it acts on.
namespace mishap::proxy {

/// What a fault that answers in the origin's place works with.
struct Answering {
  stream::ClientStream& client;
  Firing& firing;
  /// The response, if compose() gave one.
  std::optional<http::WholeResponse>& composed;
};

/// Whether the action's response depends on the request's body.
bool is_composed(const faults::Action& action, const faults::Subject& subject);
/// That response, or why the request does not suit the action.
Result<http::WholeResponse> compose(const faults::Action& action, faults::Subject& subject, uint64_t nonce);

Task<> apply(const faults::Respond& respond, Answering scene);
Task<> apply(const faults::Compose& compose, Answering scene);
Task<> apply(const faults::GrpcError& error, Answering scene);
Task<> apply(const faults::Timeout& timeout, Answering scene);
Task<> apply(const faults::Reset& reset, Answering scene);

// These change the origin's response, and are called only if it has a body.
Task<> apply(const faults::Drop& drop, Delivery& delivery, Firing& firing);
Task<> apply(const faults::Trickle& trickle, Delivery& delivery, Firing& firing);
Task<> apply(const faults::Truncate& truncate, Delivery& delivery, Firing& firing);
Task<> apply(const faults::Cutoff& cutoff, Delivery& delivery, Firing& firing);
Task<> apply(const faults::Stall& stall, Delivery& delivery, Firing& firing);
Task<> apply(const faults::SlowStart& slow, Delivery& delivery, Firing& firing);
Task<> apply(const faults::Patch& patch, Delivery& delivery, Firing& firing);

/// These pick the function above that suits the action.
Task<> answer(const faults::Action& action, Answering scene);
Task<> deliver(const faults::Action& action, Delivery& delivery, Firing& firing);

/// Sends a response that is not the origin's to this request.
Task<> send_instead(const http::WholeResponse& response, stream::ClientStream& client);
/// The same for one that mishap wrote, which a browser's page must be let to read.
Task<> send_written(const http::WholeResponse& response, stream::ClientStream& client);

}  // namespace mishap::proxy
