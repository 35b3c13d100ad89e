#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json_view.hpp"

namespace mishap::http {

/// The name of the first operation in a GraphQL document; empty if it has none.
std::string_view operation_in_document(std::string_view document);

/// Whether the text is a GraphQL document with no mutation in it.
bool only_queries(std::string_view document);

/// The operations that a JSON request names, or a batch of them.
std::vector<std::string> operations_in_json(JsonView body);

/// The operation that a query string or a form names.
std::vector<std::string> operations_in_query(std::string_view query);

}  // namespace mishap::http
