#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "control/catalogue.hpp"
#include "proxy/own_request.hpp"
#include "proxy/tcp_port.hpp"
#include "proxy/worker.hpp"
#include "verdict/judge.hpp"

namespace mishap::control {

/// Which captured requests to list. What is left out matches everything.
struct TrafficFilter {
  faults::Match match{.takes_preflights = true};
  /// Such as 503 or 5*.
  Glob status;
  bool only_broken = false;
  bool only_in_flight = false;
  std::optional<uint64_t> number;
  /// The latest so many.
  size_t limit = SIZE_MAX;
};

/// A running proxy and every operation on it. The API is a view of this, and the commands and MCP are views of the API.
/// Once it has started, only its control thread may use it.
class Service : Pinned {
 public:
  /// `shared` must have its listeners. Throws a UsageError if `rules_file` is damaged, or a name is given twice.
  Service(proxy::Shared& shared, size_t workers, std::optional<std::filesystem::path> rules_file,
          config::RulesFile given);
  ~Service() { stop(); }

  /// Starts taking clients.
  void start();
  /// Gives each connection to that port to `serve`, on the control thread. Nothing else may use the service after that.
  void serve_on(const proxy::Listener& listener, proxy::Worker::Serve serve) {
    control_->accept_on(listener, std::move(serve));
  }
  /// Ends every connection. The catalogue may be read afterwards.
  void stop();

  proxy::Shared& shared() { return shared_; }
  size_t workers() const { return workers_.size(); }
  Catalogue& catalogue() { return catalogue_; }
  verdict::Judge& judge() { return judge_; }

  void run_in_background(Task<> task) { workers_.front()->spawn(std::move(task)); }

  /// Gives a number for close_port(), which ends the port's connections too.
  uint64_t open_port(proxy::TcpPort port, Descriptor listener);
  void close_port(uint64_t number);

  /// Oldest first, with those in flight.
  traffic::Records traffic(const TrafficFilter& filter);
  std::shared_ptr<const traffic::Record> request(uint64_t number);
  traffic::Capture& capture();

  /// It matches that request and its GraphQL operation, and fails twice before it lets it through.
  config::Node scenario_for(uint64_t request_number);
  proxy::OwnRequest repeat_of(uint64_t request_number);

 private:
  template <class Work>
  void on_every_thread(const Work& work);

  proxy::Shared& shared_;
  verdict::Judge judge_;
  std::vector<std::unique_ptr<proxy::Worker>> workers_;
  std::unique_ptr<proxy::Worker> control_;
  Catalogue catalogue_;
  uint64_t ports_opened_ = 0;
};

}  // namespace mishap::control
