#pragma once

#include <functional>
#include <string>
#include <vector>

#include "faults/condition.hpp"
#include "faults/endpoint.hpp"
#include "faults/syscall.hpp"
#include "faults/url_pattern.hpp"

namespace mishap::faults {

/// What an experiment counts and breaks.
enum class Layer : uint8_t { Request, Handshake, Connection, Syscall };

/// Which traffic an experiment is about. A request is judged in two steps, so that a body is read only when the rest
/// fits.
struct Match {
  using PathTest = std::function<bool(std::string_view path)>;

  Layer layer = Layer::Request;
  /// If it is not 0, only connections to that listening port match.
  uint64_t port_id = 0;
  /// All must match.
  std::vector<UrlPattern> urls;
  /// A provider's hosts, any of which may match; and which of its endpoints do, if not all.
  std::vector<UrlPattern> hosts;
  PathTest path_test;
  /// Any may match; none means all. In upper case.
  std::vector<std::string> methods;
  /// Any may match; none means all. In lower case.
  std::vector<Glob> apps;
  /// All must hold.
  std::vector<Condition> conditions;

  /// Otherwise a browser's CORS preflight matches only if `methods` names OPTIONS.
  bool takes_preflights = false;
  /// For system calls. Any of the files may match, and `hosts` are the destinations.
  Calls calls = 0;
  std::vector<Glob> files;

  bool matches_head(Subject& subject) const;
  bool needs_body() const;
  bool matches_body(Subject& subject) const;

  /// For connections and handshakes. Without a peer, a match that names apps fails.
  bool matches(const Endpoint& endpoint, Peer* peer) const;

  bool is_from_app(Peer& peer) const;
  /// Whether any request to that origin could match.
  bool could_match(const http::Origin& origin) const;
  /// The host of every match fits one of these.
  std::vector<Glob> host_patterns() const;
  /// For people: "POST api.example.com/graphql, with 2 conditions".
  std::string describe() const;
};

}  // namespace mishap::faults
