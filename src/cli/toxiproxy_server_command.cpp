#include <unistd.h>
#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/timestamp.hpp"
#include "cli/commands.hpp"
#include "toxiproxy/wire.hpp"

namespace mishap::cli {
namespace {

constexpr std::string_view kUsage = R"(Usage of toxiproxy-server (mishap):
  -host ADDR         Where the API listens (default localhost)
  -port N            The API's port (default 8474)
  -config FILE       Proxies to create at the start, as JSON
  -seed N            Makes toxicity and jitter repeatable
  -proxy-metrics     Serve the proxies' byte counts at /metrics
  -runtime-metrics   Serve the process's figures at /metrics
  -version           Print the version
)";

/// JSON lines on standard output, from the level that LOG_LEVEL names.
class JsonLog final : public traffic::Watcher {
 public:
  explicit JsonLog(std::string_view level) : least_(std::ranges::find(kLevels, to_lower(level))) {
    if (least_ == kLevels.end()) least_ = std::ranges::find(kLevels, "info");
  }

  void say(std::string_view level, std::string_view message, const Json& more = Json::object()) const {
    if (std::ranges::find(kLevels, level) < least_) return;
    Json line{{"level", level}};
    line.update(more);
    line.update({{"time", rfc3339(std::chrono::system_clock::now(), /*nanoseconds=*/false)}, {"message", message}});
    write_all(STDOUT_FILENO, dump_json(line) + "\n");
  }

  void on_chosen(const traffic::Event&) override {}
  void on_event(const traffic::Event& event) override {
    say("debug", event.result(),
        {{"name", event.experiment->scenario().definition().name}, {"toxic", event.experiment->definition().name}});
  }
  void on_problem(std::string_view problem) override { say("error", problem); }

 private:
  static constexpr auto kLevels =
      std::to_array<std::string_view>({"trace", "debug", "info", "warn", "error", "fatal", "panic", "disabled"});
  const std::string_view* least_;
};

/// Go's flags: one dash or two, and a value after `=` or in the next word, but a switch's only after `=`.
std::map<std::string, std::string> read_flags(const std::vector<std::string>& arguments) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"host", "port", "config", "seed", "proxy-metrics", "runtime-metrics", "version", "help", "h"});
  constexpr size_t kWithValues = 4;
  std::map<std::string, std::string> flags;
  for (auto word = arguments.begin(); word != arguments.end() && word->starts_with('-') && *word != "--"; ++word) {
    std::string_view value = std::string_view(*word).substr(word->starts_with("--") ? 2 : 1);
    const std::string name(take_until(value, '='));
    if (!contains(kNames, name)) throw UsageError(unknown_name("flag", name, kNames));
    if (!word->contains('=')) {
      const bool is_switch = !contains(std::span(kNames).first(kWithValues), name);
      if (!is_switch && ++word == arguments.end()) throw UsageError(fmt::format("-{} needs a value", name));
      value = is_switch ? "true" : std::string_view(*word);
    }
    flags[name] = value;
  }
  return flags;
}

}  // namespace

ExitCode toxiproxy_server_command(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> flags = read_flags(arguments);
  const auto is_on = [&](const char* name) { return flags[name] == "1" || istarts_with(flags[name], "t"); };
  if (is_on("help") || is_on("h") || is_on("version")) {
    print(is_on("version") ? fmt::format("toxiproxy-server version {}\n", toxiproxy::kVersion) : kUsage);
    return ExitCode::Passed;
  }
  JsonLog log(Environment::inherited().get("LOG_LEVEL"));
  runner::ToxiproxyOptions options{.config = flags["config"],
                                   .seed = choose_seed(std::nullopt),
                                   .proxy_metrics = is_on("proxy-metrics"),
                                   .runtime_metrics = is_on("runtime-metrics"),
                                   .watcher = &log};
  if (flags.contains("host")) options.host = flags["host"];
  if (flags.contains("port")) options.port = flags["port"];
  if (flags.contains("seed")) {
    const auto seed = parse_number<int64_t>(flags["seed"]);
    if (!seed) throw UsageError("-seed takes a whole number");
    options.seed = static_cast<uint64_t>(*seed);
  }
  runner::serve_toxiproxy(options, [&](const std::string& address) {
    log.say("info", "Starting Toxiproxy HTTP server", {{"version", toxiproxy::kVersion}, {"address", address}});
  });
  return ExitCode::Passed;
}

}  // namespace mishap::cli
