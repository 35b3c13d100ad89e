#pragma once

#include <fmt/format.h>

#include <vector>

#include "config/node.hpp"
#include "faults/fault.hpp"

namespace mishap::config {

/// The keys under `fault:`. A bare name is a map with that one key and no value.
class Keys {
 public:
  explicit Keys(const Node& node) : node_(node) {}

  const Node& node() const { return node_; }
  bool has(std::string_view key) const {
    if (!node_.is(Node::Kind::Map)) return iequals(trim(node_.text()), key);
    const Node* given = node_.find(key);
    return given != nullptr && !says(*given, unset_word(key));
  }
  /// Null where the key is absent or asks for its default.
  const Node* value(std::string_view key) const {
    if (!node_.is(Node::Kind::Map) || !has(key)) return nullptr;
    const Node* given = node_.find(key);
    return given->is(Node::Kind::Null) || says(*given, "true") ? nullptr : given;
  }
  const Node& require(std::string_view key, std::string_view example) const {
    const Node* given = value(key);
    if (given == nullptr) node_.fail(fmt::format("'{0}' has no default; write {{{0}: {1}}}", key, example));
    return *given;
  }
  /// For a key whose value is the user's own text, in which "true" means nothing special.
  std::string text(std::string_view key) const {
    const Node* given = node_.is(Node::Kind::Map) ? node_.find(key) : nullptr;
    return given == nullptr || given->is(Node::Kind::Null) ? "" : given->text();
  }
  bool flag(std::string_view key) const { return has(key) && (value(key) == nullptr || value(key)->boolean()); }

 private:
  static bool says(const Node& node, std::string_view word) {
    return !word.empty() && node.is(Node::Kind::Scalar) && iequals(node.text(), word);
  }
  /// What a file writes to mean that a key is not there. The zeros are faultkit's.
  static std::string_view unset_word(std::string_view key) {
    if (key == "http_status" || key == "stream_cutoff_tokens") return "0";
    return key == "response_body" || key == "grpc_message" ? "" : "false";
  }

  const Node& node_;
};

/// One kind of fault, on one layer.
struct FaultKind {
  /// Any of these asks for the fault.
  std::vector<std::string_view> keys;
  faults::Action (*read)(const Keys&);
};

const std::vector<FaultKind>& connection_fault_kinds();
/// Applies `direction` and `after_origin`, which mean something else on requests.
void direct_connection_fault(const Keys& keys, faults::Fault& fault);

// These mean the same on requests and on connections.
faults::Action read_timeout(const Keys& keys);
faults::Action read_bad_tls(const Keys& keys);

}  // namespace mishap::config
