#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char** argv) {
  ::setenv("RC_PARAMS", "seed=1 max_success=300", /*overwrite=*/0);  // NOLINT(concurrency-mt-unsafe): no threads yet.
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
