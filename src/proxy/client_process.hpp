#pragma once

#include "faults/subject.hpp"
#include "net/peer_process.hpp"

namespace mishap::proxy {

/// An accepted socket, and the process behind it.
class ClientProcess final : public faults::Peer {
 public:
  explicit ClientProcess(int socket) : socket_(socket) {}

  struct Ends {
    std::optional<net::Address> client;
    std::optional<net::Address> here;
  };
  /// Of the socket that was accepted, even when the connection has been moved to another.
  const Ends& ends() {
    if (!ends_) ends_ = {.client = net::Address::peer_of(socket_), .here = net::Address::local_of(socket_)};
    return *ends_;
  }

  /// Asks the socket now for all that may be wanted later, so that it can be closed.
  void let_go_of_socket() { pid(); }

  faults::AppNames app_names() override {
    if (!names_) names_ = std::make_shared<const std::vector<std::string>>(net::process_names(pid()));
    return names_;
  }

  /// The same for two connections only if they come from one process, or from one other machine.
  uint64_t identity() {
    if (pid() != 0) return static_cast<uint64_t>(pid());
    const auto& peer = ends().client;
    return peer && !peer->is_loopback() ? std::hash<std::string_view>{}(peer->bytes())
                                        : static_cast<uint64_t>(accepted_.time_since_epoch().count());
  }

  /// When it was accepted; but only the first time that this is asked.
  std::optional<Clock::time_point> take_opening() {
    return std::exchange(used_, true) ? std::nullopt : std::optional(accepted_);
  }

  /// Expires when the connection has gone.
  std::weak_ptr<const void> life() {
    if (!life_) life_ = std::make_shared<bool>();
    return life_;
  }

 private:
  int pid() {
    const auto& [client, here] = ends();
    if (!pid_) pid_ = client && here ? net::peer_process(*client, *here) : 0;
    return *pid_;
  }

  int socket_;
  std::optional<Ends> ends_;
  std::optional<int> pid_;
  faults::AppNames names_;
  Clock::time_point accepted_ = Clock::now();
  std::shared_ptr<const void> life_;
  bool used_ = false;
};

}  // namespace mishap::proxy
