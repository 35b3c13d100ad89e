#include "process/client_setup.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "http/url.hpp"
#include "process/java_trust.hpp"
#include "process/trust.hpp"

namespace mishap::process {
namespace {

namespace fs = std::filesystem;

/// What mishap adds to a user's settings starts with these, so that it can be taken off again.
constexpr std::string_view kWgetMark = "\n# Added by mishap\n";
constexpr std::string_view kJavaMark = "-Dmishap=on";

class Setup {
 public:
  Setup(const ProxyAddress& proxy, const fs::path& folder, Environment& environment)
      : proxy_(proxy), folder_(folder), environment_(environment) {
    std::string_view password = proxy.login;
    const std::string_view user = take_until(password, ':');
    const std::string login =
        proxy.login.empty() ? "" : http::percent_encode(user) + ":" + http::percent_encode(password) + "@";
    url_ = fmt::format("http://{}{}:{}", login, http::bracketed(proxy.host), proxy.port);
  }

  void set_proxy_variables() {
    // Clients differ on which case wins, and an inherited exemption would let requests slip past unnoticed.
    for (const char* name : {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"}) set(name, url_);
    for (const char* name : {"no_proxy", "NO_PROXY", "no_grpc_proxy", "npm_config_noproxy"})
      environment_.unset(names_.emplace_back(name));
    // These would win over the ones above.
    for (const char* name : {"grpc_proxy", "npm_config_proxy", "npm_config_https_proxy", "all_proxy", "ALL_PROXY"}) {
      if (!environment_.get(name).empty()) set(name, url_);
    }
    set("NODE_USE_ENV_PROXY", "1");
  }

  void write_bundle(const net::Roots& roots) {
    replace_file(bundle(), roots.to_pem(), 0644);
    for (const std::string_view variable : kBundleVariables) set(variable, bundle());
    set("MISHAP_CA_BUNDLE", bundle());
  }

  /// wget has no variable for roots, and its file overrides the proxy variables.
  void set_up_wget() {
    const std::string before = read_wgetrc(environment_);
    const std::string own = before.substr(0, before.find(kWgetMark));
    replace_file(
        folder_ / "wgetrc",
        fmt::format("{0}{1}ca_certificate = {2}\nuse_proxy = on\nhttp_proxy = {3}\nhttps_proxy = {3}\nno_proxy =\n",
                    own, kWgetMark, bundle().string(), url_),
        own.empty() && proxy_.login.empty() ? 0644 : 0600);
    set("WGETRC", folder_ / "wgetrc");
  }

  void set_up_java(const net::Roots& roots) {
    const std::string store = folder_ / "roots.jks";
    replace_file(store, make_java_store(roots, environment_), 0644);
    const std::string before = environment_.get("JAVA_TOOL_OPTIONS");
    const std::string_view own = trim(std::string_view(before).substr(0, before.find(kJavaMark)));
    // An empty nonProxyHosts is what makes Java use the proxy for localhost.
    set("JAVA_TOOL_OPTIONS",
        fmt::format("{0}{1}{2} -Dhttp.proxyHost={3} -Dhttp.proxyPort={4} -Dhttps.proxyHost={3} -Dhttps.proxyPort={4} "
                    "-Dhttp.nonProxyHosts= -Djavax.net.ssl.trustStore={5}{6}{5}",
                    own, own.empty() ? "" : " ", kJavaMark, proxy_.host, proxy_.port, store.contains(' ') ? "\"" : "",
                    store));
  }

  std::vector<std::string> take_names() { return std::move(names_); }

 private:
  fs::path bundle() const { return folder_ / "roots.pem"; }
  void set(std::string_view name, std::string value) { environment_.set(names_.emplace_back(name), std::move(value)); }

  const ProxyAddress& proxy_;
  const fs::path& folder_;
  Environment& environment_;
  std::string url_;
  std::vector<std::string> names_;
};

}  // namespace

std::vector<std::string> point_clients_at(const ProxyAddress& proxy, const net::Roots& roots, const fs::path& folder,
                                          Environment& environment) {
  Setup setup(proxy, folder, environment);
  setup.set_proxy_variables();
  setup.write_bundle(roots);
  setup.set_up_wget();
  setup.set_up_java(roots);
  return setup.take_names();
}

}  // namespace mishap::process
