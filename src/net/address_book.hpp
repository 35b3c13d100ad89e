#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "net/address.hpp"

namespace mishap::net {

/// What is known about the addresses that a command connects to. Safe to share between threads.
class AddressBook {
 public:
  void add(const std::string& name, const Address& address);
  /// For a run without DNS: an address that stands for the name, and leads nowhere. Nothing once they have run out.
  std::optional<Address> invent(const std::string& name);
  static bool is_invented(const Address& address);
  std::vector<std::string> names_of(const Address& address) const;
  std::vector<Address> addresses_of(const std::string& name) const;

  /// Runs `connect`, which sends a socket elsewhere and gives its local address, and notes where it was meant to go.
  template <class Connect>
  void detour(const Address& destination, const Connect& connect) {
    const std::scoped_lock lock(mutex_);  // Whoever accepts it may ask at once.
    if (const std::optional<Address> source = connect()) detours_.insert_or_assign(key_of(*source), destination);
  }
  std::optional<Address> destination_from(const Address& source) const;

 private:
  /// A port is used again only when its connection has gone, so the entries need no removing.
  static std::pair<int, uint16_t> key_of(const Address& source) { return {source.unmapped().family(), source.port()}; }

  mutable std::mutex mutex_;
  std::multimap<std::string, std::string> names_by_address_;
  std::multimap<std::string, Address> addresses_by_name_;
  std::map<std::pair<int, uint16_t>, Address> detours_;
};

}  // namespace mishap::net
