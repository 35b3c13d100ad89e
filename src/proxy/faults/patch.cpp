#include <nlohmann/json.hpp>

#include "proxy/faults/faults.hpp"

namespace mishap::proxy {
namespace {

Result<std::string> patched(std::string_view content, const Json& patch) {
  std::optional<Json> document = parse_json(content, Numbers::Verbatim);
  if (!document) return fail("the response is not JSON");
  const std::string before = dump_json(*document);
  document->merge_patch(patch);
  std::string after = dump_json(*document);
  if (after == before) return fail("the patch changes nothing");
  return after;
}

}  // namespace

Task<> apply(const faults::Patch& patch, Delivery& delivery, Firing& firing) {
  if (delivery.head().switches_protocols() || http::EventScanner::for_response(delivery.head())) {
    co_return co_await delivery.let_through(firing, "the response is a stream");
  }
  const auto real = co_await delivery.hold_content(/*need_whole=*/true, firing);
  const Result<std::string> content = real ? patched(*real, *patch.merge_patch) : fail(real.error());
  if (!content) co_return co_await delivery.let_through(firing, content.error());
  firing.fire("Patched the response");
  co_await delivery.send_content(*content);
}

}  // namespace mishap::proxy
