#pragma once

#include "base/error.hpp"

namespace mishap::syscalls {

/// What can be told without loading anything. Fails with what is missing, and how to get it.
Result<void> meets_ebpf_requirements();

}  // namespace mishap::syscalls
