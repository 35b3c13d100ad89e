#include "cli/cli.hpp"

#include <CLI/CLI.hpp>

#include "base/file.hpp"
#include "cli/remote_flags.hpp"
#include "cli/self_description.hpp"
#include "control/errors.hpp"
#include "http/redact.hpp"
#include "mcp/server.hpp"

namespace mishap::cli {
namespace {

constexpr const char* kRunFooter = R"(Example:
  mishap run --scenario flaky-api --url 'api.example.com/v1/orders*' -- pytest

Exit codes:
  0  the command passed and a fault fired
  1  the command failed, or an expectation did
  2  mishap could not do its job
  3  the command passed, but no fault fired
  4  a bad flag or file)";

/// Declares the commands, and runs the one that the arguments choose.
class CommandLine {
 public:
  explicit CommandLine(const std::vector<std::string>& arguments) {
    run_.typed = arguments;
    app_.require_subcommand(0, 1);
    app_.allow_extras();
    app_.add_flag("--version", only_number_, "Print the version's number");
    add_run();
    add_explore();
    add_serve();
    remote_.add_to(app_);
    add_command(app_, "mcp", "Serve the Model Context Protocol on standard input and output", [] {
      mcp::serve(Environment::inherited());
      return ExitCode::Passed;
    });
    add_templates();
    add_check();
    add_version();
    add_self_description();
    app_.add_subcommand("help", "Print this, or a command's flags")->add_option("command", name_);
  }

  ExitCode execute();

 private:
  CLI::App* add_command(CLI::App& parent, const std::string& name, const std::string& description,
                        std::function<ExitCode()> action) {
    CLI::App* command = parent.add_subcommand(name, description);
    actions_[command] = std::move(action);
    return command;
  }
  void add_json_flag(CLI::App* command) { command->add_flag("--json", json_, "Print JSON"); }
  void add_running_flags(CLI::App* command);
  void add_run();
  void add_explore();
  void add_serve();
  void add_templates();
  void add_check();
  void add_version();
  void add_self_description();
  static void refuse_extras(const CLI::App& command);

  CLI::App app_{"mishap breaks chosen requests on purpose, and tells you whether your app coped.", "mishap"};
  Actions actions_;
  RemoteCommands remote_{actions_};
  runner::ServeOptions serve_;
  RunFlags run_;
  ExploreFlags explore_;
  std::string name_;
  std::vector<std::string> files_;
  bool json_ = false;
  bool open_ = false;
  bool only_number_ = false;
};

void add_repeatable(CLI::App* command, const std::string& flag, const std::string& value_name,
                    std::vector<std::string>& values, const std::string& help) {
  command->add_option(flag, values, help + ". Repeatable")->type_name(value_name)->allow_extra_args(false);
}

void add_network_flags(CLI::App* command, runner::NetworkFlags& flags) {
  add_repeatable(command, "--forward", "[HOST:]PORT=URL", flags.forward,
                 "A port that leads to an http://, https:// or tcp:// URL");
  add_repeatable(command, "--connect-to", "HOST:PORT:TO_HOST:TO_PORT", flags.connect_to,
                 "Dial elsewhere, as curl's flag does");
  add_repeatable(command, "--upstream-ca", "FILE", flags.upstream_ca, "More roots for verifying origins");
  add_repeatable(command, "--no-decrypt", "HOST", flags.no_decrypt, "Tunnel this host untouched");
}

void add_source(CLI::App* command, const std::string& flag, const std::string& value_name, config::Selection& selection,
                const std::string& help) {
  const auto add = [&selection, by_name = flag == "--scenario"](const std::string& name) {
    selection.sources.push_back({.by_name = by_name, .name = name});
  };
  command->add_option_function<std::string>(flag, add, help)->type_name(value_name)->trigger_on_parse();
}

void add_single(CLI::App* command, const std::string& flag, const std::string& value_name,
                std::optional<std::string>& value, const std::string& help) {
  command->add_option_function<std::string>(
             flag, [&value](const std::string& given) { value = given; }, help)
      ->type_name(value_name);
}

void CommandLine::add_serve() {
  CLI::App* serve = add_command(app_, "serve", "Run a proxy that stays, and that the commands below control",
                                [this] { return serve_command(serve_, run_.seed, open_, json_); });
  serve->add_flag("--open", open_, "Open the web page in a browser");
  runner::NetworkFlags& network = serve_.network;
  serve->add_option("--port", network.port, "The proxy's port; 8899 by default, and 0 picks a free one")
      ->type_name("N");
  serve->add_option("--api-port", network.api_port, "The control API's port; 8475 by default")->type_name("N");
  serve
      ->add_option_function<uint16_t>(
          "--toxiproxy", [&network](uint16_t port) { network.toxiproxy_port = port; },
          "Serve Toxiproxy's API too, on loopback; port 8474 by default")
      ->type_name("[PORT]")
      ->expected(0, 1)
      ->default_str("8474");
  serve->add_option("--host", network.host, "Where both listen. Beyond loopback it needs --proxy-auth or --allow")
      ->type_name("ADDR");
  serve->add_option("--proxy-auth", network.proxy_auth, "The login that the proxy asks for")->type_name("USER:PASS");
  add_repeatable(serve, "--allow", "CIDR", network.allow, "Take connections only from here and from loopback");
  serve->add_option("--workers", serve_.workers, "Threads; one for each core by default, up to 4")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  add_single(serve, "--seed", "N", run_.seed, "Repeat an earlier server's chance; random by default");
  add_source(serve, "--config", "FILE", serve_.selection,
             "A scenario file, which starts on and is not saved. Repeatable");
  add_single(serve, "--tools", "FILE", serve_.selection.tools, "An exported rules file, applied and not saved");
  add_network_flags(serve, network);
  add_json_flag(serve);
}

void CommandLine::add_running_flags(CLI::App* command) {
  runner::NetworkFlags& network = run_.options.network;
  add_single(command, "--seed", "N", run_.seed, "Repeat an earlier run's chance; random by default");
  command->add_flag("--strict", run_.options.strict, "A finding fails the run");
  add_single(command, "--record", "FILE.har", run_.record, "Write the traffic, with credentials redacted");
  add_single(command, "--replay", "FILE.har", run_.replay, "Answer requests from a recording");
  command->add_flag("--offline", network.offline, "Dial only loopback; a stand-in answers for the LLM providers");
  command->add_flag("--base-url", network.base_url,
                    "Set the LLM providers' base-URL variables, for SDKs that ignore proxies");
  command->add_flag_callback(
      "--capture", [this] { run_.options.capture = runner::Capturing::Yes; },
      "Also catch clients that ignore proxy settings (Linux)");
  add_network_flags(command, network);
  add_repeatable(command, "--report", "FILE", run_.reports, "Write a report: .json, .xml (JUnit), .html or .md");
  command->add_option("command", run_.options.command, "After --, the command and its arguments")->type_name("");
}

void CommandLine::add_explore() {
  CLI::App* explore =
      add_command(app_, "explore", "Break each call that a command makes, in turn, and report what it did not survive",
                  [this] { return explore_command(run_, explore_, json_); });
  explore->footer("Example:\n  mishap explore --depth 2 --report explore.html -- pytest tests/test_checkout.py");
  explore->add_option("--depth", explore_.depth, "2 also tries pairs of faults, and fallbacks")
      ->type_name("N")
      ->check(CLI::Range(1, 2).description(""));
  add_single(explore, "--url", "PATTERN", run_.options.selection.narrowing.url,
             "Only the calls that match [scheme://]host[:port][/path]");
  add_single(explore, "--faults", "A,B", explore_.faults,
             "Only these: 503, 429, reset, drop, truncate, cutoff, lost-answer, outage, timeout");
  add_single(explore, "--budget", "RUNS|TIME", explore_.budget,
             "Start no new trial after this many runs, or this long");
  add_single(explore, "--patience", "TIME", explore_.patience,
             "A run has hung after this long; by default 35s and three times the first run's");
  explore->add_option("--jobs", explore_.jobs, "Runs side by side; 1 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  explore->add_flag("--live", explore_.live, "Contact hosts other than loopback in every run, and not only the first");
  add_single(explore, "--out", "DIR", explore_.out,
             "Where the scenarios that reproduce failures go; mishap-failures by default");
  add_single(explore, "--shard", "I/N", explore_.shard, "Run only this share of the trials, with I from 1");
  explore->add_option("--merge", explore_.merge, "Join the shards' JSON reports, in place of running a command")
      ->type_name("FILE.json");
  add_json_flag(explore);
  add_running_flags(explore);
}

void CommandLine::add_run() {
  CLI::App* run = add_command(app_, "run", "Run a command under faults; the exit code is the verdict",
                              [this] { return run_command(run_); });
  run->footer(kRunFooter);
  config::Selection& selection = run_.options.selection;
  add_source(run, "--scenario", "NAME", selection,
             "A built-in, which 'mishap templates' lists, or one from --tools. Repeatable");
  add_source(run, "--config", "FILE", selection, "A scenario file. Repeatable; the order given is the order tried");
  add_single(run, "--tools", "FILE", selection.tools, "An exported rules file; what was on in it applies");
  add_single(run, "--url", "PATTERN", selection.narrowing.url,
             "Narrow the built-ins to [scheme://]host[:port][/path][?query]");
  add_single(run, "--operation", "NAME", selection.narrowing.operation, "Narrow the built-ins to a GraphQL operation");
  add_single(run, "--when", "SPEC", selection.when,
             "Replace every trigger: always, first:2, after:5, nth:2, every:3, 20%");
  add_single(run, "--provider", "ID", run_.provider,
             "Narrow LLM failures to openai, anthropic, gemini, azure or bedrock");
  add_single(run, "--mode", "MODE", run_.mode,
             "What carries out syscall faults: auto, seccomp or ebpf; or proxy, for none");
  run->add_flag("--verbose", run_.verbose, "Print each match and each fault as it happens");
  add_running_flags(run);
}

void CommandLine::add_templates() {
  const auto action = [this] { return templates_command(name_, json_); };
  CLI::App* templates = add_command(app_, "templates", "List the built-in scenarios, or print one as YAML", action);
  templates->add_option("name", name_, "A built-in's name")->type_name("");
  add_json_flag(templates);
  // faultkit's spelling of the same.
  CLI::App* scenario = app_.add_subcommand("scenario")->group("");
  add_json_flag(add_command(*scenario, "list", "List the built-in scenarios", action));
  add_command(*scenario, "show", "Print a built-in as YAML", action)->add_option("name", name_)->required();
}

void CommandLine::add_check() {
  CLI::App* check = add_command(app_, "check", "Say which modes work on this host; with files, validate them",
                                [this] { return check_command(files_, run_.mode, json_); });
  add_single(check, "--mode", "MODE", run_.mode, "Try only this one, and exit 2 if it is unavailable");
  check->add_option("files", files_, "Scenario files")->type_name("");
  add_json_flag(check);
}

void CommandLine::add_version() {
  CLI::App* version =
      add_command(app_, "version", "Print the version", [this] { return version_command(only_number_, json_); });
  version->add_flag("--short", only_number_, "Print only the number");
  add_json_flag(version);
}

void CommandLine::add_self_description() {
  add_command(app_, "completion", "Print the completion script for a shell",
              [this] { return print(completion_script(name_)), ExitCode::Passed; })
      ->add_option("SHELL", name_, "bash, fish or zsh")
      ->required()
      ->type_name("");
  add_command(app_, "__manual", "", [this] { return print(manual_page(app_)), ExitCode::Passed; })->group("");
}

void CommandLine::refuse_extras(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) return;
  const bool flag = extras.front().starts_with('-');
  std::vector<std::string> names;
  if (flag) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) names.push_back(option->get_name());
    }
  } else {
    for (const CLI::App* child : command.get_subcommands({})) {
      if (!child->get_group().empty()) names.push_back(child->get_name());
    }
  }
  const std::string kind = flag ? "flag" : names.empty() ? "argument" : "command";
  std::string message = unknown_name(kind, extras.front().substr(0, extras.front().find('=')),
                                     std::vector<std::string_view>(names.begin(), names.end()));
  if (const CLI::Option* words = command.get_option_no_throw("command");
      flag && words != nullptr && words->count() > 0 && !extras.front().starts_with("--")) {
    message = "put -- before a command that has flags of its own, such as " + extras.front();
  } else if (flag && words != nullptr && command.get_name() != "help") {
    message += ". If it is the command's own, put -- before the command";
  }
  throw UsageError(message);
}

ExitCode CommandLine::execute() {
  if (!run_.typed.empty() && run_.typed.front() == "__complete")
    return print(completions(app_, std::span(run_.typed).subspan(1))), ExitCode::Passed;
  const bool runs = !run_.typed.empty() && (run_.typed.front() == "run" || run_.typed.front() == "explore");
  const auto dashes = runs ? std::ranges::find(run_.typed, "--") : run_.typed.end();
  try {
    app_.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), run_.typed.rend()));
  } catch (const CLI::CallForHelp&) {
    print(app_.help());
    return ExitCode::Passed;
  } catch (const CLI::ParseError& error) {
    const std::string message = error.what();
    throw UsageError(message.contains("At Most 1") ? message.substr(0, message.find(':')) + " can be given only once"
                                                   : message);
  }
  const CLI::App* chosen = &app_;
  for (refuse_extras(*chosen); !chosen->get_subcommands().empty(); refuse_extras(*chosen))
    chosen = chosen->get_subcommands().front();
  if (dashes != run_.typed.end()) {
    if (!run_.options.command.empty())
      throw UsageError("'" + run_.options.command.front() +
                       "' belongs to no flag; put a value with spaces or * in quotes");
    run_.options.command.assign(dashes + 1, run_.typed.end());
  }
  if (const auto action = actions_.find(chosen); action != actions_.end()) return action->second();
  if (only_number_) return version_command(true, false);
  const bool asked = chosen->get_name() == "help";
  app_.clear();
  const auto named = app_.get_subcommands(
      [&](const CLI::App* command) { return command->get_name() == (asked ? name_ : chosen->get_name()); });
  print(named.empty() ? app_.help() : named.front()->help("mishap"));
  return ExitCode::Passed;
}

}  // namespace

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw SetupError("cannot write to standard output: " + errno_text(errno));
}

void print_error(std::string_view message) {
  write_all(STDERR_FILENO, "mishap: " + printable(http::redact(message)) + "\n");
}

int main(std::string_view program, const std::vector<std::string>& arguments) {
  try {
    // Toxiproxy's downloads have names such as toxiproxy-server-linux-amd64.
    if (std::filesystem::path(program).filename().string().starts_with("toxiproxy-server"))
      return static_cast<int>(toxiproxy_server_command(arguments));
    return static_cast<int>(CommandLine(arguments).execute());
  } catch (const control::NotFound& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::CommandFailed);
  } catch (const UsageError& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::BadUsage);
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
    return static_cast<int>(ExitCode::CouldNotRun);
  } catch (const std::exception& error) {
    print_error(error.what());
    return static_cast<int>(ExitCode::CouldNotRun);
  }
}

}  // namespace mishap::cli
