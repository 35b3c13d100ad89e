#include <gtest/gtest.h>

#include "base/file.hpp"
#include "fuzz/parsers.hpp"

namespace mishap::fuzz {
namespace {

TEST(Fuzz, TheSeedsAndWhatFuzzingHasFoundDoNoHarm) {
  size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(MISHAP_FUZZ_INPUTS)) {
    SCOPED_TRACE(file.path());
    EXPECT_NO_THROW(parse(read_file(file.path()).value()));
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace mishap::fuzz
