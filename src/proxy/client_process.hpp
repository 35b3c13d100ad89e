#pragma once

#include "faults/subject.hpp"
#include "net/peer_process.hpp"

namespace mishap::proxy {

/// The process behind an accepted socket.
class ClientProcess final : public faults::Peer {
 public:
  explicit ClientProcess(int socket) : socket_(socket) {}

  /// The one that was accepted, even when the connection has been moved to another.
  int socket() const { return socket_; }

  faults::AppNames app_names() override {
    if (!names_) names_ = std::make_shared<const std::vector<std::string>>(net::peer_process_names(socket_));
    return names_;
  }

 private:
  int socket_;
  faults::AppNames names_;
};

}  // namespace mishap::proxy
