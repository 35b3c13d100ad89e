#pragma once

#include "proxy/client_process.hpp"
#include "proxy/context.hpp"
#include "tcp/relay.hpp"

namespace mishap::proxy {

/// Applies the TCP faults to one client's connection, and keeps up with them as scenarios are switched.
class FaultedConnection : Pinned {
 public:
  /// The connection counts as a match from now. The process must outlive it.
  FaultedConnection(Context& context, std::shared_ptr<const faults::Endpoint> endpoint, ClientProcess& process);

  void let_through(std::string_view why) { faults_.let_through(why); }

  /// Relays to the end of the connection.
  Task<> relay(net::Connection& client, net::Connection& origin, const tcp::Relay::Meter* meter = nullptr);

  /// For a connection that mishap itself reads and writes, as HTTP or TLS. As soon as a fault matches, `client` is
  /// moved to a socket of its own, with a relay between that and the real one.
  void go_beneath(net::Connection& client);
  /// Once that `client` is gone: delivers what the faults still hold.
  Task<> finish();

 private:
  void follow();
  void interpose();
  Task<> relay_beneath(Descriptor real, Descriptor inner);
  Task<> relay_with_faults(net::Connection& client, net::Connection& origin, const tcp::Relay::Meter* meter);

  Context& context_;
  ClientProcess& process_;
  std::shared_ptr<const faults::Endpoint> endpoint_;
  tcp::ConnectionFaults faults_;
  async::Call on_switch_{[this] { follow(); }};
  /// Not null while it may yet have to be moved.
  net::Connection* above_ = nullptr;
  tcp::Relay* relay_ = nullptr;
  std::optional<Task<>> beneath_;
};

/// Ends only if the client resets the connection. After a half-close it may still want an answer.
Task<> reset_by(net::Connection& client);

}  // namespace mishap::proxy
