#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mishap::runner {

/// What carries out syscall faults. The proxy runs in every mode.
enum class Mode : uint8_t { Auto, Proxy, Seccomp, Ebpf };
constexpr auto kModeNames = std::to_array<std::string_view>({"auto", "proxy", "seccomp", "ebpf"});

/// Whether clients that ignore proxy settings are caught too.
enum class Capturing : uint8_t { No, WhereItWorks, Yes };

}  // namespace mishap::runner
