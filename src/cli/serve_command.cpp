#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "process/browser.hpp"
#include "report/table.hpp"

namespace mishap::cli {

ExitCode serve_command(runner::ServeOptions options, const std::optional<std::string>& seed, bool open, bool json) {
  options.seed = choose_seed(seed);
  runner::serve(options, Environment::inherited(), [&](const runner::Addresses& at) {
    if (open) {
      const auto opened = process::open_in_browser(
          at.page, std::filesystem::path(at.token_file).replace_filename("open.html"), Environment::inherited());
      if (!opened) print_error("--open: " + opened.error());
    }
    if (json) {
      print(dump_json({{"proxy", at.proxy},
                       {"api", at.api},
                       {"page", at.page},
                       {"toxiproxy", at.toxiproxy ? Json(*at.toxiproxy) : Json()},
                       {"forwards", at.forwards},
                       {"ca", at.certificate_file},
                       {"token_file", at.token_file},
                       {"seed", options.seed}}) +
            "\n");
      return;
    }
    std::vector<std::vector<std::string>> rows{{"page", at.page}, {"proxy", at.proxy}, {"api", at.api}};
    if (at.toxiproxy) rows.push_back({"toxiproxy", *at.toxiproxy});
    for (const std::string& forward : at.forwards) rows.push_back({"forward", forward});
    rows.push_back({"ca", printable(at.certificate_file) +
                              " (a browser or phone that uses the proxy gets it at http://mishap.test/)"});
    rows.push_back({"seed", std::to_string(options.seed)});
    print(report::table(rows) + "mishap is ready. Point a terminal at it with: eval \"$(mishap env)\"\n");
  });
  return ExitCode::Passed;
}

}  // namespace mishap::cli
