#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace mishap {

/// Keeps the order of keys; for what people read. A look-up in an object is linear.
using Json = nlohmann::ordered_json;

constexpr int kMaxNesting = 256;

/// With Verbatim, a number that is not a 64-bit integer keeps its spelling, as a binary value. Only dump_json() can
/// write such a document, and without indentation.
enum class Numbers : bool { Parsed, Verbatim };

/// Nothing if `text` is not JSON, or nests deeper than kMaxNesting. Takes time in proportion to its size.
std::optional<Json> parse_json(std::string_view text, Numbers numbers = Numbers::Parsed);
/// The same for the first value in `text`, whatever follows it.
std::optional<Json> parse_first_json(std::string_view text, Numbers numbers);

/// Why parse_json() gave nothing, with the line and the column.
std::string explain_json_error(std::string_view text);

/// Never throws: invalid UTF-8 is replaced.
std::string dump_json(const Json& value, int indent = -1);

/// `text` as a JSON string, with its quotes.
std::string json_quote(std::string_view text);

}  // namespace mishap
