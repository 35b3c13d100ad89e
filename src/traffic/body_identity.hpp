#pragma once

#include <string>
#include <string_view>

/// What makes two request bodies the same, although a client builds each afresh.
namespace mishap::traffic {

/// Without the boundaries, if it has parts.
std::string without_boundaries(std::string_view body);

/// The same for bodies that differ only in those, in credentials, or in the layout of JSON.
std::string canonical_body(std::string_view body);

}  // namespace mishap::traffic
