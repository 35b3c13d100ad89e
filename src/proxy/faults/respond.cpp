#include "faults/written_response.hpp"
#include "http/grpc.hpp"
#include "llm/provider.hpp"
#include "proxy/faults/faults.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

Task<> send_with_cors(http::WholeResponse response, stream::ClientStream& client) {
  faults::allow_cross_origin(client.request(), response.head);
  co_await send_instead(response, client);
}

}  // namespace

Task<> send_instead(const http::WholeResponse& response, stream::ClientStream& client) {
  // A client that was not told to continue may or may not send its body, so the next request could not be found.
  if (client.request().expects_continue()) client.end_after_response();
  return stream::send_whole(response, client);
}

Task<> send_written(const http::WholeResponse& response, stream::ClientStream& client) {
  return client.request().headers.has("origin") ? send_with_cors(response, client) : send_instead(response, client);
}

bool is_composed(const faults::Action& action, const faults::Subject& subject) {
  // At a vendor's host, an error whose body is left open gets the vendor's.
  const auto* respond = std::get_if<faults::Respond>(&action);
  if (respond == nullptr) return std::holds_alternative<faults::Compose>(action);
  return !respond->has_written_body && respond->response.head.status >= 400 && respond->response.head.has_body() &&
         llm::provider_at(subject) != nullptr;
}

Result<http::WholeResponse> compose(const faults::Action& action, faults::Subject& subject, uint64_t nonce) {
  const auto* respond = std::get_if<faults::Respond>(&action);
  if (respond == nullptr) return std::get<faults::Compose>(action).composer->compose(subject, nonce);
  const llm::Provider& provider = *llm::provider_at(subject);
  auto response = provider.answer(provider.read(subject.path(), subject.json(), 0, nonce),
                                  llm::Error{.status = respond->response.head.status});
  faults::override_headers(respond->written_headers, response.head.headers);
  return response;
}

Task<> apply(const faults::Respond& respond, Answering scene) {
  scene.firing.fire();
  return send_written(scene.composed ? *scene.composed : respond.response, scene.client);
}

Task<> apply(const faults::Compose&, Answering scene) {
  scene.firing.note_status(scene.composed->head.status);
  scene.firing.fire();
  return send_written(*scene.composed, scene.client);
}

Task<> apply(const faults::GrpcError& error, Answering scene) {
  scene.firing.fire();
  http::WholeResponse& response = scene.composed.emplace(http::grpc_error(error.code, error.message));
  response.head.headers.set("content-type", scene.client.request().headers.get("content-type"));
  return send_written(response, scene.client);
}

}  // namespace mishap::proxy
