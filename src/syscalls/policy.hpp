#pragma once

#include "faults/live.hpp"
#include "net/address_book.hpp"
#include "traffic/journal.hpp"

namespace mishap::syscalls {

/// Without a destination an experiment is about TCP alone. With one it takes UDP too, but only to name servers: the C
/// library connects UDP sockets to any port just to sort addresses.
constexpr uint16_t kDnsPort = 53;

/// Files that match only an experiment with a path: the loader's and the runtimes', mishap's own, and those behind its
/// standard streams. A folder's path ends in a slash.
class SparedFiles {
 public:
  explicit SparedFiles(const std::filesystem::path& own_folder);
  /// Source files are spared only from being opened and read. Writing one is the app's own work.
  std::span<const Glob> from(const faults::Match& match) const {
    return std::span(globs_).first(
        (match.calls & faults::calls(faults::Call::Open, faults::Call::FileRead)) != 0 ? globs_.size() : always_);
  }

 private:
  std::vector<Glob> globs_;
  size_t always_;
};

/// What to break in a command's system calls. It is the same for every mode.
struct Policy {
  /// In the order in which they are tried. They must outlive whatever carries them out.
  std::vector<faults::LiveExperiment*> experiments;
  SparedFiles spared_files;
  /// The control API's, on loopback.
  uint16_t spared_port = 0;
  net::AddressBook& addresses;
  traffic::Journal& journal;

  faults::Calls calls() const;
  /// Throws a SetupError that lists each experiment for which `obstacle` gives a reason.
  void require(std::string_view mode, const std::function<std::string(const faults::Experiment&)>& obstacle) const;
};

}  // namespace mishap::syscalls
