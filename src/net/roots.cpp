#include "net/roots.hpp"

#include "base/base64.hpp"
#include "base/text.hpp"

namespace mishap::net {

void Roots::add(std::string der) {
  if (!der.empty() && !contains(certificates, der)) certificates.push_back(std::move(der));
}

size_t Roots::add_pem(std::string_view text) {
  size_t count = 0;
  std::optional<std::string> digits;
  while (!text.empty()) {
    const std::string_view line = trim(take_until(text, '\n'));
    if (line.ends_with("-----BEGIN CERTIFICATE-----")) {
      digits.emplace();
    } else if (digits && line.starts_with("-----END")) {
      std::string der = base64_decode(*digits).value_or("");
      count += der.empty() ? 0 : 1;
      add(std::move(der));
      digits.reset();
    } else if (digits) {
      *digits += line;
    }
  }
  return count;
}

std::string Roots::to_pem() const {
  constexpr size_t kLineLength = 64;
  std::string text;
  for (const std::string& der : certificates) {
    const std::string digits = base64_encode(der);
    text += "-----BEGIN CERTIFICATE-----\n";
    for (size_t at = 0; at < digits.size(); at += kLineLength) text.append(digits, at, kLineLength) += '\n';
    text += "-----END CERTIFICATE-----\n";
  }
  return text;
}

}  // namespace mishap::net
