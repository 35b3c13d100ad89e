#pragma once

#include "async/task.hpp"
#include "base/handle.hpp"
#include "net/address_book.hpp"

namespace mishap::net {

/// The reply to a DNS query: an invented IPv4 address for any name, and no other record. Nothing for what is not a
/// query.
std::optional<std::string> answer_query(std::string_view query, AddressBook& book);

/// A UDP socket on loopback. Throws SetupError.
Descriptor open_name_server();
Task<> serve_names(Descriptor socket, AddressBook& book);

}  // namespace mishap::net
