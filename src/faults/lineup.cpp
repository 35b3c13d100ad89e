#include "faults/lineup.hpp"

namespace mishap::faults {

Lineup::Lineup(std::vector<std::shared_ptr<LiveScenario>> scenarios) : scenarios_(std::move(scenarios)) {
  for (const auto& scenario : scenarios_) {
    for (LiveExperiment& experiment : scenario->experiments()) {
      if (experiment.definition().match.layer != Layer::Request) {
        below_requests_.push_back(&experiment);
        continue;
      }
      for (const Glob& host : experiment.definition().match.host_patterns())
        list_for(host).push_back(static_cast<uint32_t>(experiments_.size()));
      experiments_.push_back(&experiment);
    }
  }
}

Lineup::Positions& Lineup::list_for(const Glob& host) {
  const std::string& pattern = host.pattern();
  if (host.is_literal()) return by_host_[pattern];
  const size_t domain = pattern.find('.', pattern.find_last_of("*?"));
  return domain == std::string::npos ? for_any_host_ : by_domain_[pattern.substr(domain)];
}

template <class Visit>
void Lineup::visit_lists_for(std::string_view host, Visit visit) const {
  visit(for_any_host_);
  if (const auto found = by_host_.find(host); found != by_host_.end()) visit(found->second);
  if (by_domain_.empty()) return;
  for (size_t dot = host.find('.'); dot != std::string_view::npos; dot = host.find('.', dot + 1)) {
    if (const auto found = by_domain_.find(host.substr(dot)); found != by_domain_.end()) visit(found->second);
  }
}

PooledVector<LiveExperiment*> Lineup::candidates(Subject& subject) const {
  PooledVector<uint32_t> matching;
  const auto collect = [&](const Positions& list) {
    for (const uint32_t position : list) {
      if (!experiments_[position]->definition().match.matches_head(subject)) continue;
      if (matching.empty()) matching.reserve(list.size());
      matching.push_back(position);
    }
  };
  visit_lists_for(subject.origin().host, collect);
  if (subject.alias() != nullptr && subject.alias()->host != subject.origin().host) {
    visit_lists_for(subject.alias()->host, collect);
  }
  if (matching.empty()) return {};
  std::ranges::sort(matching);
  matching.erase(std::ranges::unique(matching).begin(), matching.end());
  PooledVector<LiveExperiment*> found(matching.size());
  std::ranges::transform(matching, found.begin(), [&](uint32_t position) { return experiments_[position]; });
  return found;
}

std::vector<LiveExperiment*> Lineup::candidates(Layer layer, const Endpoint& endpoint, Peer* peer) const {
  std::vector<LiveExperiment*> found;
  for (LiveExperiment* experiment : below_requests_) {
    const Match& match = experiment->definition().match;
    if (match.layer == layer && match.matches(endpoint, peer)) found.push_back(experiment);
  }
  return found;
}

std::vector<LiveExperiment*> Lineup::on_layer(Layer layer) const {
  std::vector<LiveExperiment*> found = below_requests_;
  std::erase_if(found, [&](const LiveExperiment* live) { return live->definition().match.layer != layer; });
  return found;
}

bool Lineup::could_match(const http::Origin& origin) const {
  bool could = std::ranges::any_of(below_requests_, [&](const LiveExperiment* experiment) {
    const Match& match = experiment->definition().match;
    return match.layer == Layer::Handshake &&
           std::ranges::any_of(Endpoint(origin).names,
                               [&](const http::Origin& name) { return match.could_match(name); });
  });
  visit_lists_for(origin.host, [&](const Positions& list) {
    for (const uint32_t position : list)
      could = could || experiments_[position]->definition().match.could_match(origin);
  });
  return could;
}

}  // namespace mishap::faults
