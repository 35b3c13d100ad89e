#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>

#include "cli/remote_commands.hpp"

/// The spelling of the commands that talk to a running mishap. It is a header because each file that includes CLI11
/// takes half a minute to compile.
namespace mishap::cli {

using Actions = std::map<const CLI::App*, std::function<ExitCode()>>;

class RemoteCommands {
 public:
  explicit RemoteCommands(Actions& actions) : actions_(actions) {}

  void add_to(CLI::App& app) {
    add_scenarios(*add(app, "scenarios", "List the running server's scenarios with their counts, or change them",
                       list_scenarios));
    add_traffic(*add(app, "traffic", "List the captured requests, or work with them", list_traffic));
    add_rules(*add(app, "rules", "List the traffic rules; export or import them with the scenarios", list_rules));
    add(app, "env", "Print the shell exports that point a terminal at the running proxy", print_environment);
  }

 private:
  CLI::App* add(CLI::App& parent, const std::string& name, const std::string& help,
                const std::function<void(const RemoteFlags&)>& command) {
    CLI::App* added = parent.add_subcommand(name, help)->require_subcommand(0, 1);
    added->add_flag("--json", flags_.json, "Print JSON");
    actions_[added] = [this, command] {
      command(flags_);
      return ExitCode::Passed;
    };
    return added;
  }

  /// With a required argument that names what it acts on.
  CLI::App* add_about(CLI::App& parent, const std::string& name, const std::string& argument, const std::string& help,
                      const std::function<void(const RemoteFlags&)>& command) {
    CLI::App* added = add(parent, name, help, command);
    added->add_option(argument, argument == "FILE" ? flags_.file : flags_.name)->required()->type_name("");
    return added;
  }

  /// The value goes under the flag's last name, without its dashes.
  static CLI::Option* pass_on(CLI::App* command, const std::string& flag, const std::string& value_name,
                              api::Client::Query& values, const std::string& help) {
    const std::string key = to_lower(flag.substr(flag.rfind('-') + 1));
    if (value_name.empty()) return command->add_flag_callback(flag, [&values, key] { values[key] = "true"; }, help);
    return command
        ->add_option_function<std::string>(
            flag, [&values, key](const std::string& value) { values[key] = value; }, help)
        ->type_name(value_name);
  }

  void add_sources(CLI::App* command) {
    command->add_option("FILE", flags_.file, "A scenario file, or - for standard input")->type_name("");
    pass_on(command, "--template", "NAME", flags_.fields, "A built-in; 'mishap templates' lists them");
    pass_on(command, "--url", "PATTERN", flags_.fields, "Narrow the template to [scheme://]host[:port][/path][?query]");
    pass_on(command, "--operation", "NAME", flags_.fields, "Narrow the template to a GraphQL operation");
    pass_on(command, "--provider", "ID", flags_.fields, "Narrow an LLM template to a provider");
    pass_on(command, "--request", "NUMBER", flags_.fields, "Fail this captured request twice, then let it through");
    pass_on(command, "--name", "NAME", flags_.query, "The scenario's name");
  }

  void add_verb(CLI::App& parent, const std::string& verb, const std::string& help) {
    add_about(parent, verb, "NAME", help,
              [kind = parent.get_name(), verb](const RemoteFlags& flags) { act_on(kind, verb, flags); });
  }

  void add_scenarios(CLI::App& scenarios) {
    add(scenarios, "list", "The same as no verb", list_scenarios);
    CLI::App* create =
        add(scenarios, "create", "Make one from a file, a template or a captured request", create_scenario);
    add_sources(create);
    pass_on(create, "--on", "", flags_.query, "Switch it on at once");
    add_sources(add_about(scenarios, "update", "NAME", "Replace its definition, or rename it", update_scenario));
    add_about(scenarios, "show", "NAME", "Print its definition", show_scenario);
    add_verb(scenarios, "on", "Switch it on, and restart its counts");
    add_verb(scenarios, "off", "Switch it off");
    add_verb(scenarios, "reset", "Restart its counts, and clear its log and kept responses");
    pass_on(add_about(scenarios, "move", "NAME", "Change the order in which it is tried", move_scenario), "POSITION",
            " ", flags_.query, "From 1")
        ->required();
    CLI::App* log = add_about(scenarios, "log", "NAME", "What became of each match, newest first", show_log);
    pass_on(log, "--limit", "N", flags_.query, "Only the newest N");
    log->add_flag("-f,--follow", flags_.follow, "Print oldest first, and go on as matches come")->excludes("--limit");
    add_verb(scenarios, "delete", "Delete it");
  }

  void add_filters(CLI::App* command) {
    pass_on(command, "--url", "PATTERN", flags_.query, "Only those that match [scheme://]host[:port][/path][?query]");
    pass_on(command, "--method", "METHOD", flags_.query, "Only those with this method");
    pass_on(command, "--app", "NAME", flags_.query, "Only those from this process");
    pass_on(command, "--operation", "NAME", flags_.query, "Only those with this GraphQL operation");
    pass_on(command, "--status", "STATUS", flags_.query, "Only those with this status, such as 503 or 5xx");
    pass_on(command, "--broken", "", flags_.query, "Only those that a scenario broke");
    pass_on(command, "--limit", "N", flags_.query, "Only the latest N");
  }

  void add_traffic(CLI::App& traffic) {
    add_filters(&traffic);
    add_filters(add(traffic, "list", "The same as no verb", list_traffic));
    add_about(traffic, "show", "NUMBER", "Print its heads and bodies", show_request);
    CLI::App* repeat = add_about(traffic, "repeat", "NUMBER", "Send it again, through the scenarios", repeat_request);
    CLI::App* compose =
        add_about(traffic, "compose", "URL", "Send a new request through the scenarios", compose_request);
    pass_on(compose, "-X,--method", "METHOD", flags_.fields, "GET by default, or POST with --data");
    pass_on(compose, "-d,--data", "TEXT", flags_.fields, "The body, or @FILE");
    compose->add_option("-H,--header", flags_.headers, "Repeatable")
        ->type_name("'NAME: VALUE'")
        ->allow_extra_args(false);
    for (CLI::App* sender : {repeat, compose})
      pass_on(sender, "--timeout", "DURATION", flags_.query, "Give up after this long; 60s by default");
    add_filters(add_about(traffic, "export", "FILE", "Write them as HAR; - is standard output", export_traffic));
    add_about(traffic, "count", "MATCH",
              "Count those that a draft match would hit, such as '{url: api.example.com, method: POST}'",
              count_traffic);
    add(traffic, "findings", "What the clients did wrong when requests failed", list_findings);
    add(traffic, "clear", "Forget them, and the findings", clear_traffic);
  }

  void add_rules(CLI::App& rules) {
    add(rules, "list", "The same as no verb", list_rules);
    add_about(rules, "export", "FILE", "Write the scenarios and rules to one file; - is standard output", export_rules);
    add_about(rules, "import", "FILE", "Add those of such a file. Nothing is overwritten, and scenarios come in off",
              import_rules);
    add_verb(rules, "on", "Switch a rule on");
    add_verb(rules, "off", "Switch a rule off");
    add_verb(rules, "delete", "Delete a rule");
  }

  Actions& actions_;
  RemoteFlags flags_;
};

}  // namespace mishap::cli
