#include "llm/call.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "base/json.hpp"

namespace mishap::llm {

void Call::force_tool(std::string_view name) {
  if (name.empty()) return;
  std::erase_if(tools, [&](const Tool& tool) { return tool.name != name; });
  must_call_tool = true;
}

std::string Call::id(std::string_view prefix, size_t length, uint64_t purpose) const {
  constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::string text(prefix.size() + length, '\0');
  prefix.copy(text.data(), prefix.size());
  uint64_t bits = 0;
  for (size_t i = 0; i < length; ++i, bits /= kDigits.size()) {
    if (i % 10 == 0) bits = mix(mix(nonce, purpose), i);
    text[prefix.size() + i] = kDigits[bits % kDigits.size()];
  }
  return text;
}

std::string Call::uuid() const {
  const uint64_t high = mix(nonce, 1);
  const uint64_t low = mix(nonce, 2);
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}", high >> 32, high >> 16 & 0xffff, high & 0xfff, low >> 52,
                     low & 0xffffffffffff);
}

std::string ToolCall::as_text() const {
  if (flaw == Flaw::Malformed) return arguments.substr(0, arguments.size() - 1) + ",}";
  return flaw == Flaw::CutShort ? first_half(arguments) : arguments;
}

std::string ToolCall::as_object() const {
  if (flaw != Flaw::Malformed) return flaw == Flaw::CutShort ? "{}" : arguments;
  const JsonDocument right(arguments);
  std::string members;
  for (const auto& [name, value] : right.root().members()) {
    const std::string written = !members.empty()    ? value.dump()
                                : value.is_string() ? "12345"
                                                    : json_quote(value.dump());
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", json_quote(name), written);
  }
  return members.empty() ? R"({"unexpected":true})" : "{" + members + "}";
}

std::string ToolCall::as_streamed_object() const { return flaw == Flaw::CutShort ? as_text() : as_object(); }

std::string first_half(std::string_view text) {
  size_t half = text.size() / 2;
  while (half > 0 && (text[half] & 0xc0) == 0x80) --half;
  return std::string(text.substr(0, half));
}

PooledVector<std::string_view> deltas_of(std::string_view text) {
  constexpr size_t kLongest = 16;
  PooledVector<std::string_view> deltas;
  while (!text.empty()) {
    size_t size = std::min({text.size(), text.substr(0, kLongest).find(' ', 1), kLongest});
    while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
    deltas.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return deltas;
}

}  // namespace mishap::llm
