#pragma once

#include <string>

#include "base/json_view.hpp"

namespace mishap::llm {

/// JSON that fits a JSON Schema, or Gemini's dialect of it, or either in a string. With no schema it is an object.
/// `pattern`, `not` and conditional keywords are not followed.
std::string example_of(JsonView schema, uint64_t seed);

/// A sentence of so many words.
std::string filler_text(size_t words, uint64_t seed);

}  // namespace mishap::llm
