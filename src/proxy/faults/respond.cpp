#include "faults/written_response.hpp"
#include "http/grpc.hpp"
#include "proxy/faults/faults.hpp"
#include "stream/pump.hpp"

namespace mishap::proxy {
namespace {

Task<> send_with_cors(http::WholeResponse response, stream::ClientStream& client) {
  if (client.request().headers.has("origin")) faults::allow_cross_origin(client.request(), response.head);
  co_await send_instead(response, client);
}

}  // namespace

Task<> send_instead(const http::WholeResponse& response, stream::ClientStream& client) {
  // A client that was not told to continue may or may not send its body, so the next request could not be found.
  if (client.request().expects_continue()) client.end_after_response();
  return stream::send_whole(response, client);
}

Task<> apply(const faults::Respond& respond, Answering scene) {
  scene.firing.fire();
  const bool as_written = !scene.client.request().headers.has("origin");
  return as_written ? send_instead(respond.response, scene.client) : send_with_cors(respond.response, scene.client);
}

Task<> apply(const faults::GrpcError& error, Answering scene) {
  scene.firing.fire();
  http::WholeResponse response = http::grpc_error(error.code, error.message);
  response.head.headers.set("content-type", scene.client.request().headers.get("content-type"));
  return send_with_cors(std::move(response), scene.client);
}

}  // namespace mishap::proxy
