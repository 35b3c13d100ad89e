#pragma once

#include "syscalls/ebpf/automata.hpp"
#include "syscalls/policy.hpp"

namespace mishap::syscalls {

/// A policy as the eBPF programs take it: a rule for each experiment, in order.
struct CompiledPolicy {
  /// Throws a SetupError that lists the experiments which eBPF cannot carry out.
  explicit CompiledPolicy(const Policy& policy);

  std::vector<MishapRule> rules;
  Automata automata;
};

}  // namespace mishap::syscalls
