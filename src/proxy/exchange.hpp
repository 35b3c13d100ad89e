#pragma once

#include "proxy/client_process.hpp"
#include "proxy/context.hpp"
#include "stream/stream.hpp"

namespace mishap::proxy {

/// Where a request is going, and how it came.
struct Passage {
  std::shared_ptr<Site> site;
  /// Its place among all requests, if it has been given one already.
  uint64_t number = 0;
  /// Another address by which the request is known, and its path there if that differs.
  std::shared_ptr<const http::Origin> alias;
  std::string alias_path;
  ClientTraits client;
  /// Null for a request that mishap sends by itself.
  ClientProcess* process = nullptr;
  /// The client knows that it talks to a proxy, and can be told of an unreachable origin with a 502.
  bool to_proxy = false;
  /// It is for mishap's own API, and is neither counted, matched nor recorded.
  bool unseen = false;
};

/// One request from arrival to end, whatever its protocol: match, decide, apply.
Task<> run_exchange(Context& context, stream::ClientStream& client, Passage passage, faults::Peer& peer);

}  // namespace mishap::proxy
