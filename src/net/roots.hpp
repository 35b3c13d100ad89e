#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace mishap::net {

/// Certificates to trust, kept as bytes. Parsing a system's roots takes OpenSSL tens of milliseconds, which a run
/// should spend only on the one that it needs.
struct Roots {
  /// In DER, each once.
  std::vector<std::string> certificates;
  /// Folders in OpenSSL's hashed layout.
  std::vector<std::filesystem::path> folders;

  void add(std::string der);
  /// Returns how many certificates the text holds.
  size_t add_pem(std::string_view text);
  std::string to_pem() const;
};

}  // namespace mishap::net
