#include "process/client_setup.hpp"

#include <fmt/format.h>

#include "base/file.hpp"
#include "process/java_trust.hpp"
#include "process/trust.hpp"

namespace mishap::process {
namespace {

namespace fs = std::filesystem;

void set_proxy_variables(const std::string& url, Environment& environment) {
  // Clients differ on which case wins, and an inherited exemption would let requests slip past unnoticed.
  for (const char* name : {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY"}) environment.set(name, url);
  for (const char* name : {"no_proxy", "NO_PROXY", "no_grpc_proxy", "npm_config_noproxy"}) environment.unset(name);
  // These would win over the ones above.
  for (const char* name : {"grpc_proxy", "npm_config_proxy", "npm_config_https_proxy", "all_proxy", "ALL_PROXY"}) {
    if (!environment.get(name).empty()) environment.set(name, url);
  }
  environment.set("NODE_USE_ENV_PROXY", "1");
}

/// wget has no variable for roots, and its file overrides the proxy variables.
void set_up_wget(const std::string& url, const fs::path& bundle, const fs::path& file, Environment& environment) {
  const std::string own = read_wgetrc(environment);
  write_file(file,
             fmt::format("{0}\nca_certificate = {1}\nuse_proxy = on\nhttp_proxy = {2}\nhttps_proxy = {2}\nno_proxy =\n",
                         own, bundle.string(), url),
             own.empty() ? 0644 : 0600);
  environment.set("WGETRC", file);
}

void set_up_java(const net::Address& proxy, const net::Roots& roots, const fs::path& store, Environment& environment) {
  write_file(store, make_java_store(roots, environment), 0644);
  const std::string own = environment.get("JAVA_TOOL_OPTIONS");
  // An empty nonProxyHosts is what makes Java use the proxy for localhost.
  environment.set(
      "JAVA_TOOL_OPTIONS",
      fmt::format("{0}{1}-Dhttp.proxyHost={2} -Dhttp.proxyPort={3} -Dhttps.proxyHost={2} -Dhttps.proxyPort={3} "
                  "-Dhttp.nonProxyHosts= -Djavax.net.ssl.trustStore={4}{5}{4}",
                  own, own.empty() ? "" : " ", proxy.host(), proxy.port(), store.string().contains(' ') ? "\"" : "",
                  store.string()));
}

}  // namespace

void point_clients_at(const net::Address& proxy, const net::Roots& roots, const fs::path& folder,
                      Environment& environment) {
  const std::string url = "http://" + proxy.to_string();
  const fs::path bundle = folder / "roots.pem";
  write_file(bundle, roots.to_pem(), 0644);
  for (const std::string_view variable : kBundleVariables) environment.set(variable, bundle);
  environment.set("MISHAP_CA_BUNDLE", bundle);
  set_proxy_variables(url, environment);
  set_up_wget(url, bundle, folder / "wgetrc", environment);
  set_up_java(proxy, roots, folder / "roots.jks", environment);
}

}  // namespace mishap::process
