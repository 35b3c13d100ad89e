#include "proxy/tcp_port.hpp"

#include "net/socket.hpp"
#include "proxy/accept.hpp"
#include "proxy/client_process.hpp"
#include "proxy/faulted_connection.hpp"

namespace mishap::proxy {
namespace {

using faults::LiveExperiment;
using faults::ShutPort;

constexpr Duration kRebindPause = 100ms;

class PortKeeper : Pinned {
 public:
  PortKeeper(Context& context, TcpPort port, Descriptor listener)
      : context_(context),
        port_(std::move(port)),
        endpoint_(std::make_shared<const faults::Endpoint>(port_.endpoint)),
        socket_(std::move(listener)) {}

  Task<> run() {
    for (;;) {
      const Duration unchanged = reconsider();
      if (listening_) {
        co_await async::until(accept(), change(unchanged));
      } else {
        co_await change(shutter_ ? unchanged : kRebindPause);
      }
    }
  }

 private:
  std::vector<LiveExperiment*> shutters() const {
    auto found = context_.snapshot->lineup.candidates(faults::Layer::Connection, *endpoint_, nullptr);
    std::erase_if(found, [](const LiveExperiment* live) { return !live->definition().faults.front().is<ShutPort>(); });
    return found;
  }

  static bool is_due(const LiveExperiment& experiment, Clock::time_point now) {
    return experiment.definition().trigger.is_due(experiment.matched() + 1, now - experiment.scenario().switched_on());
  }

  /// Counts a match, and gives the firing if its turn has come.
  void count(LiveExperiment* experiment, Clock::time_point now) {
    traffic::Journal& journal = context_.shared.journal;
    const faults::Hit hit = faults::decide(std::array{experiment}, now).hits.front();
    const auto line = std::make_shared<traffic::RequestLine>(journal.number_connection(), faults::Layer::Connection,
                                                             endpoint_->destination());
    if (hit.verdict != faults::Hit::Verdict::Chosen) return log_passed_over(journal, hit, line);
    const bool refuses = std::get<ShutPort>(hit.fault().action).how == ShutPort::How::Refuse;
    traffic::Firing(journal, hit, line, nullptr).fire(refuses ? "Closed the port" : "Stopped answering on the port");
  }

  /// Opens or shuts the port as the experiments say, and gives how long that holds by the clock.
  Duration reconsider() {
    const Clock::time_point now = Clock::now();
    Duration unchanged = 24h;
    LiveExperiment* due = nullptr;
    for (LiveExperiment* experiment : shutters()) {
      if (due == nullptr && is_due(*experiment, now)) due = experiment;
      const DurationRange window = experiment->definition().trigger.window;
      for (const Duration edge : {window.low, window.high}) {
        const Duration left = experiment->scenario().switched_on() + edge - now;
        if (left > 0s) unchanged = std::min(unchanged, left);
      }
    }
    if (due == shutter_.get() && (due != nullptr || listening_)) return unchanged;
    shutter_ = due != nullptr ? due->share() : nullptr;
    if (due != nullptr) count(due, now);
    rebind();
    return unchanged;
  }

  void rebind() {
    socket_ = Descriptor();
    const auto* shut = shutter_ ? &std::get<ShutPort>(shutter_->definition().faults.front().action) : nullptr;
    auto socket = shut == nullptr                      ? net::listen_on(port_.address)
                  : shut->how == ShutPort::How::Ignore ? net::deafen_port(port_.address)
                                                       : net::reserve_port(port_.address);
    listening_ = socket && shut == nullptr;
    if (socket) {
      socket_ = std::move(*socket);
    } else {
      context_.shared.journal.note_problem(
          fmt::format("cannot listen on {} again: {}", port_.address.to_string(), errno_text(socket.error())));
    }
  }

  Task<> switched() { co_await context_.switched.wait(); }
  Task<> change(Duration limit) { co_await async::within(limit, switched()); }

  /// Ends when a connection was the last that `after` allows, so that the port is shut before that one is served.
  Task<> accept() {
    return accept_clients(context_, socket_.get(), [this](Descriptor socket) {
      clients_.spawn(serve(std::move(socket)));
      const Clock::time_point now = Clock::now();
      bool goes_on = true;
      for (LiveExperiment* experiment : shutters()) {
        if (!is_due(*experiment, now)) count(experiment, now);
        goes_on = goes_on && !is_due(*experiment, now);
      }
      return goes_on;
    });
  }

  Task<> serve(Descriptor socket) {
    net::Connection client(std::move(socket));
    ClientProcess process(client.socket());
    FaultedConnection faulted(context_, endpoint_, process);
    context_.shared.journal.count_tunnel(endpoint_->destination());
    const auto origin =
        co_await async::until(context_.dialer.connect_port(endpoint_->destination(), port_.address), reset_by(client));
    if (!origin) co_return;
    if (*origin) co_return co_await faulted.relay(client, ***origin, port_.meter ? &port_.meter : nullptr);
    context_.shared.journal.note_problem(origin->error());
    faulted.let_through("the origin failed");
    co_await (port_.closes_when_unreachable ? client.close() : client.reset());
  }

  Context& context_;
  TcpPort port_;
  std::shared_ptr<const faults::Endpoint> endpoint_;
  Descriptor socket_;
  bool listening_ = true;
  /// The experiment that has shut the port.
  std::shared_ptr<const LiveExperiment> shutter_;
  async::TaskGroup clients_;
};

}  // namespace

Task<> serve_tcp_port(Context& context, TcpPort port, Descriptor listener) {
  PortKeeper keeper(context, std::move(port), std::move(listener));
  co_await keeper.run();
}

}  // namespace mishap::proxy
