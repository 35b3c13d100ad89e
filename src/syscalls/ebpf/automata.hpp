#pragma once

#include <string_view>
#include <vector>

#include "syscalls/ebpf/maps.h"

namespace mishap::syscalls {

/// Bytes, and two wildcards.
using Pattern = std::vector<int>;
constexpr int kAnyByte = -1;
constexpr int kAnyRun = -2;

Pattern pattern_of_glob(std::string_view glob);

/// Deterministic automata in one table, which the eBPF programs walk.
class Automata {
 public:
  Automata();

  /// Gives the first state of one that accepts what fits any of `wanted` and none of `unwanted`. With `ignore_case`,
  /// the patterns must be in lower case. Throws SetupError if the table is full.
  unsigned add(const std::vector<Pattern>& wanted, const std::vector<Pattern>& unwanted, bool ignore_case = false);

  const std::vector<MishapState>& states() const { return states_; }

 private:
  std::vector<MishapState> states_;
};

}  // namespace mishap::syscalls
