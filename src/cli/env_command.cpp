#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/remote_commands.hpp"
#include "control/state_folder.hpp"
#include "process/client_setup.hpp"
#include "process/trust.hpp"

namespace mishap::cli {

/// Long enough for `mishap serve &` on the line before.
constexpr Duration kPatience = 3s;

void print_environment(const RemoteFlags& flags) {
  const Environment before = Environment::inherited();
  const api::Client client(before, kPatience);
  const Json status = client.call("GET", {"status"});
  net::Roots roots = process::find_roots(before);
  roots.add_pem(status["ca"].get<std::string>());
  Environment after = before;
  // The server may know its own address only as seen from inside its container.
  const process::ProxyAddress proxy{
      .host = client.host(), .port = status["proxy_port"], .login = status["proxy_login"]};
  const std::vector<std::string> names =
      process::point_clients_at(proxy, roots, control::StateFolder(before).make(), after);

  Json variables = Json::object();
  std::string script;
  for (const std::string& name : names) {
    const bool set = after.variables().contains(name);
    variables[name] = set ? Json(after.get(name)) : Json();
    script += set ? fmt::format("export {}={}\n", name, shell_quote(after.get(name))) : fmt::format("unset {}\n", name);
  }
  if (!printed_as_json(variables, flags)) print(script);
}

}  // namespace mishap::cli
