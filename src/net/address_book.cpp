#include "net/address_book.hpp"

#include <fmt/format.h>

namespace mishap::net {

void AddressBook::add(const std::string& name, const Address& address) {
  const std::scoped_lock lock(mutex_);
  names_by_address_.emplace(address.bytes(), name);
  addresses_by_name_.emplace(name, address);
}

// 198.18.0.0/15 is set aside for tests by RFC 2544.

std::optional<Address> AddressBook::invent(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = addresses_by_name_.find(name); known != addresses_by_name_.end()) return known->second;
  const size_t number = addresses_by_name_.size() + 1;
  if (number >= (1U << 17)) return std::nullopt;
  const Address address =
      *Address::parse(fmt::format("198.{}.{}.{}", 18 + (number >> 16), (number >> 8) & 255, number & 255));
  addresses_by_name_.emplace(name, address);
  names_by_address_.emplace(address.bytes(), name);
  return address;
}

bool AddressBook::is_invented(const Address& address) {
  static const Network kRange = *Network::parse("198.18.0.0/15");
  return kRange.holds(address);
}

std::vector<std::string> AddressBook::names_of(const Address& address) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  const auto [first, last] = names_by_address_.equal_range(std::string(address.unmapped().bytes()));
  for (auto entry = first; entry != last; ++entry) names.push_back(entry->second);
  return names;
}

std::vector<Address> AddressBook::addresses_of(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Address> addresses;
  const auto [first, last] = addresses_by_name_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) addresses.push_back(entry->second);
  return addresses;
}

std::optional<Address> AddressBook::destination_from(const Address& source) const {
  const std::scoped_lock lock(mutex_);
  const auto found = detours_.find(key_of(source));
  return found == detours_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace mishap::net
