#include "net/resolver.hpp"

#include <netdb.h>

#include <algorithm>
#include <thread>

namespace mishap::net {
namespace {

constexpr Duration kRemembered = 30s;
constexpr size_t kMostThreads = 16;
constexpr size_t kMostRemembered = 4096;

/// Addresses that need no look-up. `localhost` is both loopbacks, whatever the hosts file says: servers often listen
/// on only one.
std::vector<Address> known_addresses(const std::string& host) {
  if (const auto literal = Address::parse(host)) return {*literal};
  if (is_loopback_host(host)) return {Address::loopback(AF_INET, 0), Address::loopback(AF_INET6, 0)};
  return {};
}

}  // namespace

Result<std::vector<Address>> resolve_now(const std::string& host) {
  std::vector<Address> addresses = known_addresses(host);
  if (!addresses.empty()) return addresses;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &hints, &first); error != 0)
    return fail(::gai_strerror(error));
  const Handle<addrinfo, ::freeaddrinfo> list(first);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next)
    addresses.emplace_back(entry->ai_addr, entry->ai_addrlen);
  // The other family goes second, so that one broken family costs one head start.
  const auto other =
      std::ranges::find_if(addresses, [&](const Address& a) { return a.family() != addresses[0].family(); });
  if (other != addresses.end()) std::rotate(addresses.begin() + 1, other, other + 1);
  return addresses;
}

Task<Result<std::vector<Address>>> Resolver::resolve(std::string host, uint16_t port) {
  Result<std::vector<Address>> addresses = known_addresses(host);
  if (addresses->empty()) {
    const std::shared_ptr<Lookup> shared = lookup(host);
    while (!shared->answer) co_await shared->answered.wait();
    addresses = *shared->answer;
  }
  if (addresses) {
    for (Address& address : *addresses) address = address.with_port(port);
  }
  co_return addresses;
}

std::shared_ptr<Resolver::Lookup> Resolver::lookup(const std::string& host) {
  if (lookups_.size() >= kMostRemembered)
    std::erase_if(lookups_, [](const auto& entry) { return entry.second->answer.has_value(); });
  std::shared_ptr<Lookup>& known = lookups_[host];
  if (!known || known->expires <= Clock::now()) {
    known = std::make_shared<Lookup>();
    waiting_.push_back(host);
    start_waiting();
  }
  return known;
}

void Resolver::start_waiting() {
  if (waiting_.empty() || running_ == kMostThreads) return;
  // Detached, because getaddrinfo cannot be interrupted and must not hold up the exit.
  std::thread([host = waiting_.front(), mailbox = async::Loop::current().mailbox(), weak = std::weak_ptr(self_)] {
    mailbox->post([host, weak, answer = resolve_now(host)] {
      const auto self = weak.lock();
      if (!self) return;
      Resolver& resolver = **self;
      Lookup& lookup = *resolver.lookups_.at(host);
      lookup.answer = answer;
      lookup.expires = Clock::now() + (answer ? kRemembered : 0s);
      lookup.answered.notify();
      --resolver.running_;
      resolver.start_waiting();
    });
  }).detach();
  waiting_.pop_front();
  ++running_;
}

}  // namespace mishap::net
