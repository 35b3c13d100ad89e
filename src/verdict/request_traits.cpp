#include "verdict/request_traits.hpp"

#include "base/hash.hpp"
#include "http/graphql.hpp"
#include "llm/provider.hpp"
#include "traffic/body_identity.hpp"

namespace mishap::verdict {
namespace {

uint64_t fold(uint64_t state, std::string_view text) { return mix(state, std::hash<std::string_view>{}(text)); }

/// `getUser`, `list-orders` and `_search` do; `checkout` and `listings` do not.
bool names_a_read(std::string_view name) {
  constexpr auto kVerbs =
      std::to_array<std::string_view>({"get",    "list",      "search", "msearch",    "mget",
                                       "query",  "find",      "lookup", "describe",   "fetch",
                                       "read",   "scan",      "count",  "check",      "validate",
                                       "verify", "preview",   "quote",  "calculate",  "batchget",
                                       "rerank", "token",     "login",  "introspect", "git-upload-pack",
                                       "audits", "advisories"});
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return std::ranges::any_of(kVerbs, [&](std::string_view verb) {
    return istarts_with(name, verb) &&
           (name.size() == verb.size() || name[verb.size()] < 'a' || name[verb.size()] > 'z');
  });
}

/// How surely a name is that of an idempotency key. Many clients give each attempt a request id of its own, beside the
/// key.
enum class KeyRank : uint8_t { None, RequestId, Token, Idempotency };

KeyRank key_rank_of(std::string_view text) {
  constexpr auto kTokens = std::to_array<std::string_view>(
      {"dedup", "clienttoken", "clientrequesttoken", "ifmatch", "ifnonematch", "repeatability"});
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
  if (letters.contains("idempoten")) return KeyRank::Idempotency;
  if (std::ranges::any_of(kTokens, [&](std::string_view word) { return letters.contains(word); }))
    return KeyRank::Token;
  return letters.contains("requestid") ? KeyRank::RequestId : KeyRank::None;
}

/// The first of the surest kind among those offered.
struct Key {
  KeyRank rank = KeyRank::None;
  uint64_t hash = 0;

  /// False if the name is no key's.
  bool offer(std::string_view name, std::string_view value) {
    const KeyRank offered = key_rank_of(name);
    if (offered > rank) *this = {.rank = offered, .hash = fold(0, value)};
    return offered != KeyRank::None;
  }
};

/// Offers a small JSON object's members to `key`, and gives the hash of those that are no keys. Nothing if none is.
std::optional<uint64_t> split_off_keys(std::string_view body, Key& key) {
  constexpr size_t kSmall = 16 * kKiB;
  constexpr auto kHints = std::to_array<std::string_view>({"dempoten", "edup", "equest", "oken\""});
  if (body.size() > kSmall || !body.starts_with('{') ||
      std::ranges::none_of(kHints, [&](std::string_view hint) { return body.contains(hint); }))
    return std::nullopt;
  uint64_t others = 0;
  const JsonDocument document(body);
  for (const auto& [name, member] : document.root().members()) {
    if (const std::string value = member.dump(); !key.offer(name, value)) others = fold(fold(others, name), value);
  }
  return key.rank != KeyRank::None ? std::optional(others) : std::nullopt;
}

bool body_asks_to_read(faults::Subject& subject) {
  if (subject.request().media_type() == "application/graphql") return http::only_queries(subject.body().value_or("{"));
  const JsonView json = subject.json();
  const auto requests = json.is_array() ? json.items() : PooledVector<JsonView>{json};
  // Behind a persisted query or a remote procedure's name there may be anything.
  return !requests.empty() && std::ranges::all_of(requests, [](JsonView request) {
    return http::only_queries(request["query"].text()) || request["jsonrpc"].exists() ||
           (request["extensions"]["persistedQuery"].exists() && !request["query"].exists());
  });
}

}  // namespace

bool is_llm_call(std::string_view path) { return llm::provider_by_path(path).api_of(path) != llm::Api::Other; }

bool is_write(faults::Subject& subject) {
  const http::Request& request = subject.request();
  if (request.method != "POST" && request.method != "PATCH") return false;
  const std::string_view path = subject.path().substr(0, subject.path().find_last_not_of('/') + 1);
  const std::string_view action = request.headers.find("x-amz-target").value_or(path);
  if (names_a_read(action.substr(action.find_last_of("/:.") + 1)) || names_a_read(path.substr(path.rfind('/') + 1)))
    return false;
  // A path that a chat API has too is an LLM's only if the body names a model, or the host is a vendor's.
  if (is_llm_call(subject.path()) &&
      (!subject.body() || subject.json()["model"].exists() || subject.json()["contents"].exists() ||
       subject.json()["messages"].exists() || llm::provider_at(subject) != nullptr))
    return false;
  if (iequals(request.headers.get("x-http-method-override"), "GET") || (!subject.body() && path.contains("graphql")))
    return false;
  return !body_asks_to_read(subject);
}

uint64_t identity_of_body(std::string_view body) {
  if (body.starts_with("--")) return fold(0, traffic::without_boundaries(body));
  Key key;
  const auto without_keys = split_off_keys(body, key);
  return without_keys ? *without_keys : fold(0, body);
}

uint64_t idempotency_key_of(const http::Request& request, std::string_view body) {
  Key key;
  for (const http::Field field : request.headers) {
    if (key_rank_of(field.name) > KeyRank::RequestId) key.offer(field.name, field.value);
  }
  if (key.rank == KeyRank::Idempotency) return key.hash;
  split_off_keys(body, key);
  // Otherwise the attempts at a call have the same URL and body, so a key in those is stable.
  for (const std::string_view text : {std::string_view(request.target), body}) key.offer(text, "");
  for (const http::Field field : request.headers) key.offer(field.name, field.value);
  return key.hash;
}

std::optional<uint64_t> retry_count_of(const http::Headers& headers) {
  for (const std::string_view name :
       {"x-stainless-retry-count", "grpc-previous-rpc-attempts", "x-retry-count", "retry-attempt"}) {
    if (const auto count = parse_number<uint64_t>(headers.get(name))) return count;
  }
  for (std::string_view part : split(headers.get("amz-sdk-request"), ';')) {
    if (take_until(part, '=') == "attempt") return std::max<uint64_t>(parse_number<uint64_t>(part).value_or(1), 1) - 1;
  }
  return std::nullopt;
}

uint64_t variant_of(const http::Headers& headers) {
  uint64_t variant = 0;
  constexpr auto kTelling =
      std::to_array<std::string_view>({"auth", "cookie", "api-key", "range", "accept", "if-none", "last-event",
                                       "tenant", "account", "org", "user-id", "locale"});
  for (const http::Field field : headers) {
    const std::string name = to_lower(field.name);
    // AWS signs each attempt afresh.
    if (!field.value.starts_with("AWS4-") &&
        std::ranges::any_of(kTelling, [&](std::string_view word) { return name.contains(word); }))
      variant = fold(variant, field.value);
  }
  return variant;
}

}  // namespace mishap::verdict
