# Runs before project(): when the user names no compiler and the default is a GCC that is too old, use clang-19.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_HOST_APPLE)
  execute_process(COMMAND c++ -dumpversion OUTPUT_VARIABLE default_version OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_program(MISHAP_CLANG clang++-19)
  if(MISHAP_CLANG AND NOT default_version VERSION_GREATER_EQUAL 13)
    set(CMAKE_CXX_COMPILER "${MISHAP_CLANG}")
  endif()
endif()
