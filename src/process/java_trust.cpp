#include "process/java_trust.hpp"

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/sha.h>

#include "base/bytes.hpp"
#include "base/file.hpp"
#include "base/handle.hpp"
#include "base/text.hpp"
#include "net/openssl.hpp"

namespace mishap::process {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view kJksMagic = "\xfe\xed\xfe\xed";
/// What precedes each certificate: in JKS its type and then a 4-byte length, and in a PKCS #12 file without a password
/// the OID of an X.509 bag and then two ASN.1 heads that end in a 2-byte length.
constexpr std::string_view kJksCertificate = "\0\5X.509"sv;
constexpr std::string_view kPkcs12Certificate = "\x06\x0a\x2a\x86\x48\x86\xf7\x0d\x01\x09\x16\x01";

std::string property(const Environment& environment, std::string_view name) {
  std::string options = environment.get("JAVA_TOOL_OPTIONS");
  const std::string start = "-Djavax.net.ssl." + std::string(name) + "=";
  const size_t at = options.rfind(start);
  if (at == std::string::npos) return "";
  std::string_view value = std::string_view(options).substr(at + start.size());
  if (!value.starts_with('"')) return std::string(take_until(value, ' '));
  value.remove_prefix(1);
  return std::string(take_until(value, '"'));
}

std::string store_password(const Environment& environment) {
  const std::string given = property(environment, "trustStorePassword");
  return given.empty() ? "changeit" : given;
}

fs::path find_store(const Environment& environment) {
  if (const std::string named = property(environment, "trustStore"); !named.empty()) return named;
  std::error_code ignored;
  fs::path home = environment.get("JAVA_HOME");
  const std::string path = environment.get("PATH");
  for (const std::string_view folder : split(path, ':')) {
    const fs::path java = fs::path(folder) / "java";
    if (home.empty() && fs::exists(java, ignored)) home = fs::canonical(java, ignored).parent_path().parent_path();
  }
  for (const char* place : {"lib/security/jssecacerts", "lib/security/cacerts", "jre/lib/security/cacerts"}) {
    if (!home.empty() && fs::exists(home / place, ignored)) return home / place;
  }
  return {};
}

/// Lifts the certificates out without parsing them, which would take longer than all the rest of starting up.
bool add_marked(std::string_view store, std::string_view marker, size_t head_size, net::Roots& roots) {
  bool found = false;
  for (size_t at = store.find(marker); at != std::string_view::npos; at = store.find(marker)) {
    store.remove_prefix(at + marker.size());
    if (store.size() < head_size) break;
    const std::string_view der = store.substr(head_size, read_big_endian(store.substr(head_size - 2, 2)));
    roots.add(std::string(der));
    store.remove_prefix(head_size + der.size());
    found = true;
  }
  return found;
}

void add_encrypted(std::string_view store, const std::string& password, net::Roots& roots) {
  net::start_openssl();
  const unsigned char* next = as_bytes(store.data());
  const Handle<PKCS12, PKCS12_free> file(d2i_PKCS12(nullptr, &next, static_cast<long>(store.size())));
  STACK_OF(X509)* certificates = nullptr;
  if (file) PKCS12_parse(file.get(), password.c_str(), nullptr, nullptr, &certificates);
  while (const net::OpenSsl<X509> certificate{sk_X509_pop(certificates)}) {
    std::string der(static_cast<size_t>(std::max(i2d_X509(certificate.get(), nullptr), 0)), '\0');
    unsigned char* out = as_bytes(der.data());
    i2d_X509(certificate.get(), &out);
    roots.add(std::move(der));
  }
  sk_X509_free(certificates);
  ERR_clear_error();
}

}  // namespace

void add_java_roots(const Environment& environment, net::Roots& roots) {
  const auto store = read_file(find_store(environment));
  if (!store) return;
  if (store->starts_with(kJksMagic)) {
    add_marked(*store, kJksCertificate, 4, roots);
  } else if (!add_marked(*store, kPkcs12Certificate, 8, roots)) {
    add_encrypted(*store, store_password(environment), roots);
  }
}

std::string make_java_store(const net::Roots& roots, const Environment& environment) {
  // The file ends with a digest of the password in UTF-16, a fixed phrase, and the file itself.
  std::string bytes;
  for (const char c : store_password(environment)) append_big_endian(bytes, static_cast<unsigned char>(c), 2);
  bytes += "Mighty Aphrodite";
  const size_t start = bytes.size();
  bytes += kJksMagic;
  append_big_endian(bytes, 2, 4);  // The format's version.
  append_big_endian(bytes, roots.certificates.size(), 4);
  size_t number = 0;
  for (const std::string& der : roots.certificates) {
    const std::string alias = "root" + std::to_string(++number);
    append_big_endian(bytes, 2, 4);  // A trusted certificate.
    append_big_endian(bytes, alias.size(), 2);
    bytes += alias;
    append_big_endian(bytes, 0, 8);  // When it was added.
    bytes += kJksCertificate;
    append_big_endian(bytes, der.size(), 4);
    bytes += der;
  }
  net::start_openssl();
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(as_bytes(bytes.data()), bytes.size(), digest.data());
  return bytes.substr(start).append(as_text(digest.data(), digest.size()));
}

}  // namespace mishap::process
