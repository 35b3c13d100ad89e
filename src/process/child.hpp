#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <span>
#include <string>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/handle.hpp"

namespace mishap::process {

struct Exit {
  /// -1 if a signal ended it.
  int status = 0;
  int signal = 0;
};

/// The proxy needs two descriptors for each of a client's connections.
void raise_descriptor_limit();

/// Runs one command as if mishap were not there: same terminal, process group, standard streams and limits.
/// Make it first, on the main thread. From then on a signal cannot end mishap before it has cleaned up; one that
/// comes while the command runs, or before, is passed to the command.
class Child : Pinned {
 public:
  /// An isolated command has a process group of its own, all of which ends when it does, or when mishap gets a signal.
  enum class Company : bool { Shared, Isolated };
  explicit Child(Company company = Company::Shared);

  /// Fails with the reason if the command cannot be started.
  Result<Exit> run(std::span<const std::string> command, const Environment& environment);

 private:
  sigset_t original_mask_{};
  Company company_;
};

}  // namespace mishap::process
