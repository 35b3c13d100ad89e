#pragma once

#include <optional>
#include <vector>

#include "rules/snapshot.hpp"
#include "stream/held_body.hpp"
#include "traffic/journal.hpp"
#include "traffic/record.hpp"

namespace mishap::proxy {

/// The rules that one request matches, and the steps that carry them out.
class AppliedRules {
 public:
  /// `record` may be null.
  AppliedRules(const rules::Snapshot& snapshot, traffic::Journal& journal, traffic::Record* record)
      : all_(snapshot.rules), journal_(journal), record_(record) {}

  bool exist() const { return !all_.empty(); }
  /// Whether a rule that fits the request's head looks at its body, or changes it.
  bool need_body(faults::Subject& subject) const;

  /// With the request as the client sent it: finds the Block List's entry, and the rewrites.
  void match_as_sent(faults::Subject& subject);
  const rules::Block* block() const { return block_; }
  bool rewrite() const { return !rewrites_.empty(); }

  /// `body` must have been held whole for it to change.
  Result<void> rewrite_request(http::Request& head, http::Origin& origin, stream::HeldBody& body) const;
  /// Holds the body only if there is something to replace in it.
  Task<> rewrite_response(http::Response& head, stream::HeldBody& body) const;

  /// With the request as it is to be sent: finds Map Local's entry, or failing that the Network Conditions.
  void match_as_rewritten(faults::Subject& subject);
  const rules::MapLocal* map_local() const { return map_local_; }
  const rules::NetworkConditions* network() const { return network_; }

 private:
  using Side = rules::MessageEdit rules::Rewrite::*;

  template <class Action>
  const Action* first_match(faults::Subject& subject);
  bool applies(const rules::Rule& rule, faults::Subject& subject);
  bool edit_bodies(Side side) const;
  void replace_in_body(Side side, http::Head& head, stream::HeldBody& body) const;

  const std::vector<std::shared_ptr<const rules::Rule>>& all_;
  traffic::Journal& journal_;
  traffic::Record* record_;
  const rules::Block* block_ = nullptr;
  std::vector<const rules::Rewrite*> rewrites_;
  const rules::MapLocal* map_local_ = nullptr;
  const rules::NetworkConditions* network_ = nullptr;
};

}  // namespace mishap::proxy
