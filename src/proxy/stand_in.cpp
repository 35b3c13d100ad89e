#include "proxy/stand_in.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "http/coding.hpp"
#include "llm/stand_in.hpp"

namespace mishap::proxy {
namespace {

/// How many events a stream needs before the fault has something to do.
uint64_t events_needed(const faults::Fault* fault) {
  constexpr uint64_t kSmallestEvent = 50;
  if (fault == nullptr) return 0;
  if (const auto* cutoff = std::get_if<faults::Cutoff>(&fault->action)) return cutoff->events;
  if (const auto* drop = std::get_if<faults::Drop>(&fault->action)) return drop->after.bytes / kSmallestEvent;
  const auto* stall = std::get_if<faults::Stall>(&fault->action);
  if (stall == nullptr) return 0;
  return stall->unit == faults::Stall::Unit::Events ? stall->after : stall->after / kSmallestEvent;
}

http::WholeResponse answer(const llm::Provider& provider, Shared& shared, uint64_t least_events,
                           const http::Request& request, std::string_view body) {
  const std::string path = http::decoded_path_of(request.target);
  std::string decoded;
  if (auto coding = http::ContentCoding::of(request.headers); coding && !coding->is_identity()) {
    body = decoded = coding->decode(body, LocalUpstream::kLargestRequest).value_or("");
  }
  const JsonDocument document(body);
  const llm::Call call = provider.read(path, document.root(), body.size(),
                                       mix(mix(shared.seed, path), std::hash<std::string_view>{}(body)));
  auto response = body.size() > LocalUpstream::kLargestRequest
                      ? provider.answer(call, llm::Error{.status = 413})
                      : llm::stand_in_answer(provider, call, shared.seed, least_events);
  if (response) {
    shared.journal.count_stand_in();
    return std::move(*response);
  }
  const std::string problem =
      fmt::format("--offline: {} for {}: {} {}", response.error(), provider.name(), request.method, shorten(path, 200));
  shared.journal.note_problem(problem);
  return http::WholeResponse::explanation(502, problem);
}

}  // namespace

const llm::Provider* provider_for(const faults::Plan& plan, const faults::Subject& subject) {
  if (const llm::Provider* provider = llm::provider_at(subject)) return provider;
  for (const faults::Hit& hit : plan.hits) {
    if (const std::string& named = hit.experiment->definition().provider; !named.empty())
      return llm::find_provider(named).value_or(nullptr);
  }
  return nullptr;
}

LocalUpstream::Answer stand_in_for(const llm::Provider& provider, Shared& shared, const faults::Fault* fault) {
  return [&provider, &shared, least = events_needed(fault)](const http::Request& request, std::string_view body) {
    return answer(provider, shared, least, request, body);
  };
}

}  // namespace mishap::proxy
