#include "net/authority.hpp"

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/handle.hpp"
#include "net/address.hpp"

namespace mishap::net {
namespace {

constexpr long kDay = 24L * 60 * 60;
/// Browsers refuse leaves that last much longer.
constexpr long kLeafDays = 365;
constexpr long kLastingDays = 3650;
constexpr size_t kMostLeaves = 4096;
constexpr size_t kLongestCommonName = 64;

OpenSsl<EVP_PKEY> new_key() { return OpenSsl<EVP_PKEY>(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256")); }

uint64_t random_serial() {
  uint64_t serial = 0;
  RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial);
  return serial >> 1;
}

struct Extension {
  int nid;
  std::string value;
};

/// With no `issuer` it signs itself. Null on failure.
OpenSsl<X509> make_certificate(const std::string& name, long days, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key,
                               std::initializer_list<Extension> extensions) {
  OpenSsl<X509> made(X509_new());
  X509* certificate = made.get();
  if (certificate == nullptr || key == nullptr) return nullptr;
  if (issuer == nullptr) issuer = certificate;
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), random_serial());
  X509_gmtime_adj(X509_getm_notBefore(certificate), -2 * kDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), days * kDay);
  X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8, as_bytes(name.c_str()),
                             -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
  X509_set_pubkey(certificate, key);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [nid, value] : extensions) {
    const Handle<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, nid, value.c_str()));
    if (!extension || X509_add_ext(certificate, extension.get(), -1) != 1) return nullptr;
  }
  return X509_sign(certificate, issuer_key, EVP_sha256()) > 0 ? std::move(made) : nullptr;
}

template <class Write>
std::string written_by(const Write& write) {
  const OpenSsl<BIO> memory(BIO_new(BIO_s_mem()));
  write(memory.get());
  char* text = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<size_t>(size)};
}

}  // namespace

Authority::Authority(long days) {
  start_openssl();
  key_ = new_key();
  // The name is unique because a bundle may hold the authority of an enclosing run as well.
  certificate_ =
      make_certificate(fmt::format("mishap CA {:016x}", random_serial()), days, key_.get(), nullptr, key_.get(),
                       {{.nid = NID_basic_constraints, .value = "critical,CA:TRUE,pathlen:0"},
                        {.nid = NID_key_usage, .value = "critical,keyCertSign,cRLSign"},
                        {.nid = NID_subject_key_identifier, .value = "hash"}});
  if (!certificate_) throw SetupError("cannot make a certificate authority: " + take_openssl_error());
}

std::string Authority::new_lasting_pem() {
  const Authority made(kLastingDays);
  return written_by(
             [&](BIO* out) { PEM_write_bio_PrivateKey(out, made.key_.get(), nullptr, nullptr, 0, nullptr, nullptr); }) +
         made.certificate_pem();
}

std::unique_ptr<Authority> Authority::from_pem(std::string_view pem) {
  start_openssl();
  const auto reader = [&] { return OpenSsl<BIO>(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))); };
  OpenSsl<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader().get(), nullptr, nullptr, nullptr));
  OpenSsl<X509> certificate(PEM_read_bio_X509(reader().get(), nullptr, nullptr, nullptr));
  const bool sound = key && certificate && X509_check_private_key(certificate.get(), key.get()) == 1 &&
                     X509_cmp_current_time(X509_get0_notAfter(certificate.get())) > 0;
  take_openssl_error();
  return std::unique_ptr<Authority>(sound ? new Authority(std::move(key), std::move(certificate)) : nullptr);
}

std::string Authority::certificate_pem() const {
  return written_by([&](BIO* out) { PEM_write_bio_X509(out, certificate_.get()); });
}

bool Authority::present(SSL* connection, const std::string& host, Flaw flaw) {
  if (flaw == Flaw::WrongHost) return present(connection, "wrong-host.invalid", Flaw::None);
  const std::scoped_lock lock(mutex_);
  if (flaw == Flaw::Untrusted) {
    if (!stranger_) stranger_ = std::make_unique<Authority>();
    return stranger_->present(connection, host, Flaw::None);
  }
  auto& leaves = flaw == Flaw::Expired ? expired_leaves_ : leaves_;
  if (leaves.size() >= kMostLeaves) leaves.clear();
  OpenSsl<X509>& leaf = leaves[host];
  if (!leaf) leaf = issue(host, flaw == Flaw::Expired ? -1 : kLeafDays);
  return leaf && SSL_use_cert_and_key(connection, leaf.get(), leaf_key_.get(), nullptr, 1) == 1;
}

OpenSsl<X509> Authority::issue(const std::string& host, long days) {
  if (host.contains(',')) return nullptr;  // It would add a second name.
  if (!leaf_key_) leaf_key_ = new_key();
  // Strict verifiers, such as Python's from 3.13, want every one of these extensions.
  return make_certificate(host.substr(0, kLongestCommonName), days, leaf_key_.get(), certificate_.get(), key_.get(),
                          {{.nid = NID_basic_constraints, .value = "critical,CA:FALSE"},
                           {.nid = NID_key_usage, .value = "critical,digitalSignature"},
                           {.nid = NID_ext_key_usage, .value = "serverAuth"},
                           {.nid = NID_subject_key_identifier, .value = "hash"},
                           {.nid = NID_authority_key_identifier, .value = "keyid:always"},
                           {.nid = NID_subject_alt_name, .value = (Address::parse(host) ? "IP:" : "DNS:") + host}});
}

}  // namespace mishap::net
