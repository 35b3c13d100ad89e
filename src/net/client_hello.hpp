#pragma once

#include <optional>
#include <string_view>

namespace mishap::net {

/// The server name that a TLS client's first record asks for; empty if it has none. Nothing until the record is whole.
std::optional<std::string_view> server_name_in(std::string_view record);

}  // namespace mishap::net
