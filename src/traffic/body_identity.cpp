#include "traffic/body_identity.hpp"

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "http/redact.hpp"

namespace mishap::traffic {
namespace {

void append_canonical(JsonView value, std::string& out) {
  if (value.is_object()) {
    auto members = value.members();
    std::ranges::sort(members, {}, [](const auto& member) { return member.first; });
    out += '{';
    for (const auto& [key, member] : members) append_canonical(member, out += json_quote(key));
    out += '}';
  } else if (value.is_array()) {
    out += '[';
    for (const JsonView item : value.items()) append_canonical(item, out);
    out += ']';
  } else {
    out.append(value.dump()) += ',';
  }
}

}  // namespace

std::string without_boundaries(std::string_view body) {
  const std::string_view boundary = body.substr(0, body.find("\r\n"));
  if (!body.starts_with("--") || boundary.size() == body.size()) return std::string(body);
  std::string rest;
  for (size_t start = 0; start <= body.size();) {
    const size_t end = std::min(body.find(boundary, start), body.size());
    rest += body.substr(start, end - start);
    start = end + boundary.size();
  }
  return rest;
}

std::string canonical_body(std::string_view body) {
  const std::string text = http::redact(body);
  const JsonDocument json(text);
  if (!json.root().exists()) return without_boundaries(text);
  std::string canonical;
  append_canonical(json.root(), canonical);
  return canonical;
}

}  // namespace mishap::traffic
