#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace mishap {

/// Keeps the order of keys; for what people read. A look-up in an object is linear.
using Json = nlohmann::ordered_json;

constexpr int kMaxNesting = 256;

/// Nothing if `text` is not JSON, or nests deeper than kMaxNesting. Takes time in proportion to its size.
std::optional<Json> parse_json(std::string_view text);

/// Never throws: invalid UTF-8 is replaced.
std::string dump_json(const Json& value, int indent = -1);

/// `text` as a JSON string, with its quotes.
std::string json_quote(std::string_view text);

}  // namespace mishap
