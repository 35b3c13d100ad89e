#pragma once

#include <memory>
#include <vector>

#include "base/string_map.hpp"
#include "faults/live.hpp"

namespace mishap::faults {

/// The scenarios that are on, in the order in which they are tried. It never changes: a change makes a new one.
/// Experiments are indexed by host, so those for other hosts cost a request nothing.
class Lineup {
 public:
  explicit Lineup(std::vector<std::shared_ptr<LiveScenario>> scenarios);

  /// In order, the experiments that match as far as the request's head can tell.
  PooledVector<LiveExperiment*> candidates(Subject& subject) const;

  /// In order, the experiments on connections, or on handshakes, that match.
  std::vector<LiveExperiment*> candidates(Layer layer, const Endpoint& endpoint, Peer* peer) const;

  /// In order, all that are on a layer other than requests.
  std::vector<LiveExperiment*> on_layer(Layer layer) const;
  /// Whether anything matches requests or handshakes.
  bool looks_inside_connections() const { return !experiments_.empty() || !on_layer(Layer::Handshake).empty(); }
  /// Whether a request to that origin, or a handshake with it, could match.
  bool could_match(const http::Origin& origin) const;

 private:
  /// Positions in `experiments_`, ascending.
  using Positions = std::vector<uint32_t>;

  Positions& list_for(const Glob& host);
  template <class Visit>
  void visit_lists_for(std::string_view host, Visit visit) const;

  std::vector<std::shared_ptr<LiveScenario>> scenarios_;
  /// Those on requests, and the others.
  std::vector<LiveExperiment*> experiments_;
  std::vector<LiveExperiment*> below_requests_;
  StringMap<Positions> by_host_;
  /// `*.example.com` is under ".example.com".
  StringMap<Positions> by_domain_;
  Positions for_any_host_;
};

}  // namespace mishap::faults
