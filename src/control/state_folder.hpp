#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/environment.hpp"
#include "base/handle.hpp"

namespace mishap::control {

/// What `serve` keeps between runs, and how the other commands find it.
class StateFolder {
 public:
  /// $MISHAP_HOME, else under XDG's state folder. Throws SetupError if there is no home.
  explicit StateFolder(const Environment& environment);

  std::filesystem::path rules_file() const { return path_ / "rules.yaml"; }
  std::filesystem::path certificate_file() const { return path_ / "ca.pem"; }
  std::filesystem::path authority_file() const { return path_ / "ca-key.pem"; }
  std::filesystem::path token_file() const { return path_ / "token"; }
  /// Makes the folder, for its owner alone, if it is not there.
  const std::filesystem::path& make() const;

  /// Claims the folder for as long as this object lives. Throws SetupError if another server has it.
  void lock();
  void announce(const std::string& api_url) const;
  /// The API of the server that has the folder: empty while it is starting, and nothing if there is none.
  std::optional<std::string> running_api() const;

  /// The content of a file that only its owner can read. It is made from `fresh` if it is not there.
  static std::string secret(const std::filesystem::path& file, std::string (*fresh)());

 private:
  std::filesystem::path lock_file() const { return path_ / "server.lock"; }

  std::filesystem::path path_;
  Descriptor lock_;
};

std::string new_token();

}  // namespace mishap::control
