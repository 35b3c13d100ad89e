#include "runner/interception.hpp"

#include <fmt/format.h>

#ifdef MISHAP_SYSCALLS
#include "net/name_server.hpp"
#include "net/peer_process.hpp"
#include "net/resolver.hpp"
#include "syscalls/ebpf/enforcer.hpp"
#include "syscalls/seccomp/supervisor.hpp"
#endif

namespace mishap::runner {

Interception::Interception(const Options& options, control::Service& service) {
  const auto experiments = service.catalogue().snapshot()->lineup.on_layer(faults::Layer::Syscall);
  if (options.mode == Mode::Proxy && !experiments.empty())
    throw SetupError(fmt::format("--mode proxy cannot carry out '{}', which breaks system calls; leave --mode out",
                                 experiments.front()->scenario().definition().name));
  if (!experiments.empty() || options.mode > Mode::Proxy || options.capture != Capturing::No) set_up(options, service);
}

std::vector<std::string> Interception::run(const std::function<void()>& command) {
  if (interceptor_) return interceptor_->run(command);
  command();
  return {};
}

#ifdef MISHAP_SYSCALLS

namespace {

/// A connection shows only an address, so the names that experiments ask for are looked up beforehand.
void look_up_names(const faults::Lineup& lineup, net::AddressBook& book) {
  std::set<std::string> names;
  for (const faults::Layer layer : {faults::Layer::Connection, faults::Layer::Syscall}) {
    for (const faults::LiveExperiment* experiment : lineup.on_layer(layer)) {
      for (const faults::UrlPattern& place : experiment->definition().match.hosts) {
        const std::string& name = place.host().pattern();
        if (place.host().is_literal() && name != "localhost" && !net::Address::parse(name)) names.insert(name);
      }
    }
  }
  for (const std::string& name : names) {
    for (const net::Address& address : net::resolve_now(name).value_or(std::vector<net::Address>()))
      book.add(name, address);
  }
}

bool wants_captured(const proxy::Shared& shared, const net::Address& destination) {
  if (!destination.is_local()) return true;
  const auto is_there = [&](const proxy::Listener& listener) { return listener.address == destination.reachable(); };
  if (is_there(*shared.api) || std::ranges::any_of(shared.listeners, is_there)) return false;
  if (shared.replay && shared.replay->has_port(destination.port())) return true;
  // A closed port has to refuse, or a client could neither wait for a server nor try its next address.
  return !net::is_closed_port(destination) ||
         std::ranges::any_of(faults::Endpoint({.host = destination.host(), .port = destination.port()}).names,
                             [&](const http::Origin& name) { return shared.routes.redirects(name); });
}

syscalls::Detour open_detour(proxy::Shared& shared) {
  syscalls::Detour detour{
      .wants = [&shared](const net::Address& destination) { return wants_captured(shared, destination); }};
  for (const int family : {AF_INET, AF_INET6}) {
    try {
      proxy::Listener& listener =
          shared.detour_listeners.emplace_back(proxy::Listener::open(net::Address::loopback(family, 0)));
      listener.takes_detours = true;
      detour.listeners.push_back(listener.address);
    } catch (const SetupError&) {
      if (family == AF_INET) throw;
    }
  }
  return detour;
}

/// Why it failed, or nothing.
template <class Attempt>
std::string failure_of(const Attempt& attempt) {
  try {
    attempt();
    return "";
  } catch (const SetupError& error) {
    return error.what();
  }
}

}  // namespace

void Interception::set_up(const Options& options, control::Service& service) {
  proxy::Shared& shared = service.shared();
  const faults::Lineup& lineup = service.catalogue().snapshot()->lineup;
  if (!options.offline) look_up_names(lineup, shared.addresses);
  syscalls::Policy policy{.experiments = lineup.on_layer(faults::Layer::Syscall),
                          .spared_files = syscalls::SparedFiles(options.own_folder),
                          .spared_port = shared.api->address.port(),
                          .addresses = shared.addresses,
                          .journal = shared.journal};
  const bool breaks_calls = !policy.experiments.empty() || options.mode > Mode::Proxy;
  if (breaks_calls) mode_ = "seccomp";

  if (options.capture != Capturing::No) {
    syscalls::Detour detour = open_detour(shared);
    if (options.offline) {
      Descriptor socket = net::open_name_server();
      detour.name_server = net::Address::local_of(socket.get());
      service.run_in_background(net::serve_names(std::move(socket), shared.addresses));
    }
    // In eBPF mode the kernel would see the proxy as every destination, and mishap as the caller of connect().
    capture_obstacle_ = options.mode == Mode::Ebpf
                            ? "it works through seccomp, and not with --mode ebpf"
                            : failure_of([&] { interceptor_ = syscalls::supervise(policy, std::move(detour)); });
    captures_ = capture_obstacle_.empty();
    if (!captures_ && options.capture == Capturing::Yes) throw Unavailable("--capture", capture_obstacle_);
  }
  if (captures_ || !breaks_calls) return;

  const std::string no_seccomp =
      options.mode == Mode::Ebpf ? "" : failure_of([&] { interceptor_ = syscalls::supervise(policy, std::nullopt); });
  if (interceptor_) return;
  if (options.mode == Mode::Seccomp) throw Unavailable("seccomp mode", no_seccomp);
  const std::string no_ebpf = failure_of([&] {
    syscalls::Enforcer enforcer = syscalls::enforce(policy);
    interceptor_ = std::move(enforcer.interceptor);
    mode_ = fmt::format("ebpf ({})", enforcer.hooks);
  });
  if (interceptor_) return;
  if (options.mode == Mode::Ebpf) throw Unavailable("ebpf mode", no_ebpf);
  throw Unavailable("seccomp mode", no_seccomp + ". " + Unavailable("ebpf mode", no_ebpf).what());
}

#else

void Interception::set_up(const Options& options, control::Service& service) {
  capture_obstacle_ = "it needs Linux, and a build with MISHAP_SYSCALLS";
  if (options.capture == Capturing::Yes) throw Unavailable("--capture", capture_obstacle_);
  if (options.mode > Mode::Proxy || !service.catalogue().snapshot()->lineup.on_layer(faults::Layer::Syscall).empty())
    throw Unavailable(options.mode == Mode::Ebpf ? "ebpf mode" : "seccomp mode", capture_obstacle_);
}

#endif

}  // namespace mishap::runner
