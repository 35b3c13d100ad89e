#pragma once

#include "faults/subject.hpp"

/// What a request says about itself, by conventions that clients follow.
namespace mishap::verdict {

bool is_llm_call(std::string_view path);

/// Whether sending it twice may do its work twice: a POST or a PATCH that shows no sign of being a read. In doubt,
/// false.
bool is_write(faults::Subject& subject);

/// What lets an origin recognise a repeat: an idempotency key in a header, the query or the body, or a precondition.
/// 0 if there is none; otherwise equal for equal keys.
uint64_t idempotency_key_of(const http::Request& request, std::string_view body);

/// The same for the bodies of one call's attempts, which may differ in their boundaries and their idempotency keys.
uint64_t identity_of_body(std::string_view body);

/// How many times an SDK says that it has tried this call before.
std::optional<uint64_t> retry_count_of(const http::Headers& headers);

/// Differs if the client has changed something that could change the answer, such as its credentials or the range.
uint64_t variant_of(const http::Headers& headers);

}  // namespace mishap::verdict
