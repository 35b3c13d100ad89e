#pragma once

#include "explore/trial.hpp"

/// Which trials to run. It runs nothing, and gives the same answer to the same results.
namespace mishap::explore {

using Faults = std::vector<const Fault*>;

std::vector<Trial> plan_singles(const std::vector<Call>& calls, const Faults& faults);

/// Pairs of faults that the command survives one at a time; and after each such fault, every fault on the calls that it
/// brings out. Of the faults on a call that make the command do the same, only the first is paired.
std::vector<Trial> plan_pairs(const std::vector<Call>& calls, const std::vector<Trial>& singles, const Faults& faults);

}  // namespace mishap::explore
