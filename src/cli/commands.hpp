#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/run.hpp"
#include "runner/serve.hpp"

/// One function for each command. Only cli.cpp pays for compiling the parser of flags.
namespace mishap::cli {

using verdict::ExitCode;

struct RunFlags {
  runner::RunOptions options;
  std::optional<std::string> seed;
  std::optional<std::string> provider;
  std::optional<std::string> mode;
  std::vector<std::string> reports;
  std::optional<std::string> record;
  std::optional<std::string> replay;
  bool verbose = false;
  /// The whole command line, to print the one that repeats the run.
  std::vector<std::string> typed;
};

struct ExploreFlags {
  int depth = 1;
  size_t jobs = 1;
  bool live = false;
  std::optional<std::string> faults;
  std::optional<std::string> budget;
  std::optional<std::string> patience;
  std::optional<std::string> shard;
  std::optional<std::string> out;
  std::vector<std::string> merge;
};

ExitCode run_command(RunFlags flags);
ExitCode explore_command(RunFlags run, const ExploreFlags& flags, bool json);
ExitCode serve_command(runner::ServeOptions options, const std::optional<std::string>& seed, bool open, bool json);
/// The whole program, when it is started under that name.
ExitCode toxiproxy_server_command(const std::vector<std::string>& arguments);
/// An empty name lists them all.
ExitCode templates_command(const std::string& name, bool json);
ExitCode check_command(const std::vector<std::string>& files, const std::optional<std::string>& mode, bool json);
ExitCode version_command(bool only_number, bool json);

/// Checks the flags that `run` and `explore` share, and fills in their options.
void prepare(RunFlags& flags);

/// The one that --seed gave, or a random one.
uint64_t choose_seed(const std::optional<std::string>& given);

runner::Mode choose_mode(std::string_view name);

/// Throws SetupError if stdout cannot take it.
void print(std::string_view text);
void print_error(std::string_view message);

}  // namespace mishap::cli
