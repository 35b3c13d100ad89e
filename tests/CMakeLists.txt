mishap_dependency(gtest HEADER gmock/gmock.h PACKAGE "libgtest-dev and libgmock-dev" LIBRARIES gmock gtest)
mishap_dependency(rapidcheck HEADER rapidcheck/gtest.h PACKAGE librapidcheck-dev LIBRARIES rapidcheck)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(mishap-tests main.cpp ${sources})
target_include_directories(mishap-tests PRIVATE .)
target_link_libraries(mishap-tests PRIVATE mishap_cli dep::gtest dep::rapidcheck)
target_precompile_headers(mishap-tests PRIVATE <chrono> <filesystem> <fmt/format.h> <gmock/gmock.h> <rapidcheck/gtest.h>)
add_test(NAME unit COMMAND mishap-tests)
