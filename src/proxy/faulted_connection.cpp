#include "proxy/faulted_connection.hpp"

#include "net/socket.hpp"

namespace mishap::proxy {

FaultedConnection::FaultedConnection(Context& context, std::shared_ptr<const faults::Endpoint> endpoint,
                                     ClientProcess& process)
    : context_(context),
      process_(process),
      endpoint_(std::move(endpoint)),
      faults_(context.shared.journal, *endpoint_, process) {
  follow();
}

void FaultedConnection::follow() {
  context_.switched.then(on_switch_);
  faults_.follow(context_.snapshot->lineup, Clock::now());
  if (relay_ != nullptr) relay_->reconsider();
  interpose();
}

Task<> FaultedConnection::relay(net::Connection& client, net::Connection& origin, const tcp::Relay::Meter* meter) {
  above_ = nullptr;
  if (!beneath_) return relay_with_faults(client, origin, meter);
  return [](net::Connection& from, net::Connection& to) -> Task<> { co_await tcp::Relay(from, to).finish(); }(client,
                                                                                                              origin);
}

Task<> FaultedConnection::relay_with_faults(net::Connection& client, net::Connection& origin,
                                            const tcp::Relay::Meter* meter) {
  tcp::Relay relay(client, origin, &faults_, meter);
  relay_ = &relay;
  const std::unique_ptr<FaultedConnection, decltype([](auto* self) { self->relay_ = nullptr; })> forget_it_again(this);
  co_await relay.finish();
}

void FaultedConnection::go_beneath(net::Connection& client) {
  above_ = &client;
  interpose();
}

void FaultedConnection::interpose() {
  if (above_ == nullptr || !faults_.any()) return;
  auto pair = net::connected_pair();
  if (!pair) {
    context_.shared.journal.note_problem("cannot apply TCP faults to a connection: " + pair.error());
    return;
  }
  process_.let_go_of_socket();  // A fault may close it while the session goes on.
  Descriptor real = std::exchange(above_, nullptr)->exchange_socket(std::move(pair->first));
  beneath_.emplace(relay_beneath(std::move(real), std::move(pair->second))).start();
}

Task<> FaultedConnection::relay_beneath(Descriptor real, Descriptor inner) {
  net::Connection client(std::move(real));
  net::Connection mishap(std::move(inner));
  co_await relay_with_faults(client, mishap, nullptr);
}

Task<> FaultedConnection::finish() {
  above_ = nullptr;
  if (beneath_) co_await *beneath_;
}

Task<> reset_by(net::Connection& client) {
  co_await client.ended();
  if (client.end() != net::Connection::End::Reset) co_await async::forever();
}

}  // namespace mishap::proxy
