#pragma once

#include "faults/live.hpp"
#include "net/address_book.hpp"
#include "traffic/journal.hpp"

namespace mishap::syscalls {

/// Without a destination an experiment is about TCP alone. With one it takes UDP too, but only to name servers: the C
/// library connects UDP sockets to any port just to sort addresses.
constexpr uint16_t kDnsPort = 53;

/// What to break in a command's system calls. It is the same for every mode.
struct Policy {
  /// In the order in which they are tried. They must outlive whatever carries them out.
  std::vector<faults::LiveExperiment*> experiments;
  /// Files that match only an experiment with a path. A folder's path ends in a slash.
  std::vector<Glob> spared_files;
  /// The control API's, on loopback.
  uint16_t spared_port = 0;
  net::AddressBook& addresses;
  traffic::Journal& journal;

  faults::Calls calls() const;
  /// Throws a SetupError that lists each experiment for which `obstacle` gives a reason.
  void require(std::string_view mode, const std::function<std::string(const faults::Experiment&)>& obstacle) const;
};

/// The loader's and the runtimes' own files, mishap's in `own_folder`, and those behind its standard streams.
std::vector<Glob> files_to_spare(const std::filesystem::path& own_folder);

}  // namespace mishap::syscalls
