#include <cstdint>

#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  mishap::fuzz::parse({reinterpret_cast<const char*>(data), size});
  return 0;
}
