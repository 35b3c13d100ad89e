#pragma once

#include <map>
#include <mutex>

#include "tcp/relay.hpp"

namespace mishap::toxiproxy {

/// The bytes that proxies have relayed. Safe to share between threads.
class Metrics : Pinned {
 public:
  tcp::Relay::Meter meter(std::string_view proxy, std::string_view listener, std::string_view upstream);
  /// In Prometheus's text format.
  std::string text() const;

 private:
  mutable std::mutex mutex_;
  /// By labels.
  std::map<std::string, tcp::ByteCounts> series_;
};

/// The process's own figures, under Prometheus's usual names.
std::string process_metrics();

}  // namespace mishap::toxiproxy
