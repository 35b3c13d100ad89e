#include "process/trust.hpp"

#include <set>

#include "base/file.hpp"
#include "base/text.hpp"
#include "process/java_trust.hpp"

namespace mishap::process {
namespace {

namespace fs = std::filesystem;

/// Debian, Fedora, openSUSE, and Alpine and macOS.
constexpr std::array kSystemBundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                    "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
constexpr const char* kSystemFolder = "/etc/ssl/certs";

/// The files that lines of the form `key = value` name in a wgetrc or a git configuration.
void add_named_in(std::string_view configuration, std::string_view key, const fs::path& home,
                  std::set<fs::path>& paths) {
  for (std::string_view value : split(configuration, '\n')) {
    std::string name = to_lower(trim(take_until(value, '=')));
    std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
    if (name != key) continue;
    std::string path(trim(value));
    std::erase(path, '"');
    paths.insert(path.starts_with("~/") ? home / path.substr(2) : fs::path(path));
  }
}

std::set<fs::path> named_by_user(const Environment& environment) {
  std::set<fs::path> paths;
  for (const std::string_view variable : kBundleVariables) paths.insert(environment.get(variable));
  const std::string folders = environment.get("SSL_CERT_DIR");
  for (const std::string_view folder : split(folders, ':')) paths.insert(folder);
  const fs::path home = environment.get("HOME");
  add_named_in(read_wgetrc(environment), "cacertificate", home, paths);
  for (const fs::path& file :
       {fs::path("/etc/gitconfig"), home / ".gitconfig", home / ".config/git/config", fs::path(".git/config")}) {
    add_named_in(read_file(file).value_or(""), "sslcainfo", home, paths);
  }
  paths.erase("");
  return paths;
}

}  // namespace

net::Roots find_roots(const Environment& environment) {
  std::error_code ignored;
  std::set<fs::path> paths = named_by_user(environment);
  const auto* const system =
      std::ranges::find_if(kSystemBundles, [&](const char* path) { return fs::exists(path, ignored); });
  if (system != kSystemBundles.end()) paths.insert(*system);

  net::Roots roots{.folders = {kSystemFolder}};
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path, ignored)) {
      roots.add_pem(read_file(path).value_or(""));
    } else if (!fs::equivalent(path, kSystemFolder, ignored)) {
      for (const auto& entry : fs::directory_iterator(path, ignored)) {
        if (entry.is_regular_file(ignored)) roots.add_pem(read_file(entry.path()).value_or(""));
      }
    }
  }
  add_java_roots(environment, roots);
  return roots;
}

std::string read_wgetrc(const Environment& environment) {
  const std::string named = environment.get("WGETRC");
  return read_file(named.empty() ? environment.get("HOME") + "/.wgetrc" : named).value_or("");
}

}  // namespace mishap::process
