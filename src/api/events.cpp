#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/call.hpp"
#include "traffic/record_json.hpp"

namespace mishap::api {
namespace {

/// Workers are never woken to feed a listener. It looks, this often, at what they have added.
constexpr Duration kInterval = 40ms;

std::string event(std::string_view name, const Json& data) {
  return fmt::format("event: {}\ndata: {}\n\n", name, dump_json(data));
}

}  // namespace

Task<> stream_events(const Call& call, stream::ClientStream& client) {
  proxy::Shared& shared = call.service.shared();
  // With ?log=NAME, the stream is that scenario's log alone, from its beginning.
  const std::optional<std::string> only = call.parameter("log");
  const auto chosen = [&] { return only ? std::optional(call.catalogue().listing(*only).log_owners()) : std::nullopt; };
  chosen();
  uint64_t log_cursor = 0;
  uint64_t traffic_cursor = UINT64_MAX;
  uint64_t revision = 0;
  uint64_t clearings = shared.capture ? shared.capture->clearings() : 0;
  if (!only) shared.journal.logged_since(log_cursor, std::vector<const faults::LiveScenario*>());
  if (shared.capture) shared.capture->since(traffic_cursor);

  http::Response head;
  head.headers.add("Content-Type", "text/event-stream");
  head.headers.add("Cache-Control", "no-store");
  head.set_body_size(std::nullopt);
  client.send_head(head);
  stream::Sink& sink = client.response_body();
  do {
    const bool changed = revision != call.catalogue().revision();
    revision = call.catalogue().revision();
    std::string text = changed && !only ? event("change", {{"revision", revision}}) : "";
    try {
      for (const traffic::Event& logged : shared.journal.logged_since(log_cursor, chosen()))
        text += event("log", traffic::to_json(logged));
    } catch (const control::NotFound&) {
      break;  // It has been deleted.
    }
    if (shared.capture && !only) {
      if (std::exchange(clearings, shared.capture->clearings()) != shared.capture->clearings())
        text += event("clear", Json::object());
      for (const auto& record : shared.capture->since(traffic_cursor))
        text += event("request", traffic::summarize(*record));
    }
    sink.write(text, 0);
    co_await async::sleep(kInterval);
  } while (co_await sink.drained());
  sink.finish({});
}

}  // namespace mishap::api
