#include "verdict/judgement_json.hpp"

#include <nlohmann/json.hpp>

namespace mishap::verdict {

static std::string describe(const traffic::Attempt& attempt) {
  using Ending = traffic::Attempt::Ending;
  std::string text = attempt.status == 0 ? "no answer" : std::to_string(attempt.status);
  if (attempt.grpc_error) text += " with a gRPC error";
  if (attempt.retry_after) text += ", Retry-After " + format_duration(*attempt.retry_after);
  if (attempt.ending == Ending::Broken && attempt.status != 0) text += ", cut short";
  if (attempt.ending == Ending::ClientLeft && attempt.status < 400) text += ", the client left";
  if (attempt.fault == nullptr) return text;
  return text + (attempt.fault->is<faults::Respond>() && !attempt.fault->after_origin
                     ? " (injected)"
                     : " (" + attempt.fault->describe() + ")");
}

Json to_json(const Timeline& timeline) {
  const Clock::time_point start = std::ranges::min(timeline.attempts, {}, &traffic::Attempt::started).started;
  Json attempts = Json::array();
  for (const traffic::Attempt& attempt : timeline.attempts) {
    attempts.push_back({{"request", attempt.number},
                        {"start_ms", milliseconds(attempt.started - start)},
                        {"end_ms", milliseconds(attempt.ended - start)},
                        {"failed", attempt.failed()},
                        {"injected", attempt.fault != nullptr},
                        {"result", describe(attempt)}});
  }
  return {{"call", timeline.request->describe()}, {"total", timeline.total}, {"attempts", std::move(attempts)}};
}

Json to_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    std::vector<uint64_t> requests(finding.evidence.attempts.size());
    std::ranges::transform(finding.evidence.attempts, requests.begin(), &traffic::Attempt::number);
    Json& entry = list.emplace_back(Json{{"kind", finding.kind},
                                         {"message", finding.message},
                                         {"requests", requests},
                                         {"calls", finding.calls},
                                         {"timeline", to_json(finding.evidence)}});
    if (finding.expected_by) {
      entry.update({{"scenario", finding.expected_by->scenario().definition().name},
                    {"experiment", finding.expected_by->definition().name}});
    } else {
      entry["remedy"] = finding.remedy;
    }
  }
  return list;
}

}  // namespace mishap::verdict
