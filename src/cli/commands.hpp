#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/run.hpp"
#include "runner/serve.hpp"

/// One function for each command. Only cli.cpp knows the flags' spelling, and pays for compiling their parser.
namespace mishap::cli {

using verdict::ExitCode;

struct RunFlags {
  runner::RunOptions options;
  std::optional<std::string> seed;
  std::optional<std::string> provider;
  std::optional<std::string> mode;
  std::vector<std::string> reports;
  bool verbose = false;
  /// The whole command line, to print the one that repeats the run.
  std::vector<std::string> typed;
};

ExitCode run_command(RunFlags flags);
ExitCode serve_command(runner::ServeOptions options, const std::optional<std::string>& seed, bool json);
/// The whole program, when it is started under that name.
ExitCode toxiproxy_server_command(const std::vector<std::string>& arguments);
/// An empty name lists them all.
ExitCode templates_command(const std::string& name, bool json);
ExitCode check_command(const std::vector<std::string>& files, const std::optional<std::string>& mode, bool json);
ExitCode version_command(bool only_number, bool json);

/// The one that --seed gave, or a random one.
uint64_t choose_seed(const std::optional<std::string>& given);

runner::Mode choose_mode(std::string_view name);

/// Throws SetupError if stdout cannot take it.
void print(std::string_view text);
void print_error(std::string_view message);

}  // namespace mishap::cli
