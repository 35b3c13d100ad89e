#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/client.hpp"
#include "cli/commands.hpp"
#include "report/table.hpp"

/// The commands that talk to a running mishap.
namespace mishap::cli {

/// What any of them may be given.
struct RemoteFlags {
  std::string name;
  std::string file;
  bool json = false;
  /// Flags that go to the API as query parameters of the same names, and those that go in the body.
  api::Client::Query query;
  api::Client::Query fields;
  std::vector<std::string> headers;
  bool follow = false;
};

void list_scenarios(const RemoteFlags& flags);
void create_scenario(const RemoteFlags& flags);
void update_scenario(const RemoteFlags& flags);
void show_scenario(const RemoteFlags& flags);
/// `verb` is on, off, reset or delete; `kind` is scenarios or rules.
void act_on(std::string_view kind, std::string_view verb, const RemoteFlags& flags);
void move_scenario(const RemoteFlags& flags);
void show_log(const RemoteFlags& flags);

void list_rules(const RemoteFlags& flags);
void export_rules(const RemoteFlags& flags);
void import_rules(const RemoteFlags& flags);

void list_traffic(const RemoteFlags& flags);
void show_request(const RemoteFlags& flags);
void repeat_request(const RemoteFlags& flags);
void compose_request(const RemoteFlags& flags);
void export_traffic(const RemoteFlags& flags);
void count_traffic(const RemoteFlags& flags);
void list_findings(const RemoteFlags& flags);
void clear_traffic(const RemoteFlags& flags);

void print_environment(const RemoteFlags& flags);

// Shared by their implementations.

using report::cell;
using report::table;

api::Client server();
/// "on" or "off", for a scenario or a rule.
std::string state_of(const Json& entry);
/// A file, or standard input for `-`.
std::string read_input(const std::string& file);
/// Writes what the API gives to a file that only its owner can read, or to standard output for `-`.
void download(std::string_view path, const api::Client::Query& query, const std::string& file);
/// Prints the answer as JSON if that was asked for, and says whether it did.
bool printed_as_json(const Json& answer, const RemoteFlags& flags);

}  // namespace mishap::cli
