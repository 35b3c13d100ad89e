#pragma once

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <functional>
#include <thread>

#include "base/handle.hpp"

namespace mishap::syscalls {

/// Calls `read` whenever the descriptor is readable, until that hangs up or the thread is destroyed.
inline std::jthread start_reader(int fd, std::function<void()> read) {
  return std::jthread([fd, read = std::move(read)](const std::stop_token& stop) {
    const Descriptor stopped(::eventfd(0, EFD_CLOEXEC));
    const std::stop_callback wake(stop, [&] { ::eventfd_write(stopped.get(), 1); });
    std::array<pollfd, 2> watched{{{.fd = fd, .events = POLLIN}, {.fd = stopped.get(), .events = POLLIN}}};
    while (watched[1].revents == 0 && (watched[0].revents & POLLHUP) == 0) {
      if (::poll(watched.data(), watched.size(), -1) > 0 && (watched[0].revents & POLLIN) != 0) read();
    }
  });
}

}  // namespace mishap::syscalls
