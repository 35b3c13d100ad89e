if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "GCC ${CMAKE_CXX_COMPILER_VERSION} destroys temporaries twice across co_await, without a warning. "
                      "Use clang 19 or GCC 13, or later; scripts/build installs clang-19.")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "clang ${CMAKE_CXX_COMPILER_VERSION} cannot use libstdc++'s <expected>. "
                      "Use clang 19 or GCC 13, or later; scripts/build installs clang-19.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Designated initialisers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)

find_program(MISHAP_LLD ld.lld-19)
if(MISHAP_LLD AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 20)
  add_link_options("--ld-path=${MISHAP_LLD}")
  # A request crosses a dozen small functions in as many files. An older archiver cannot index the bitcode.
  if(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_AR MATCHES "llvm-ar-19$")
    add_compile_options(-flto=thin)
    add_link_options(-flto=thin "-Wl,--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto")
  endif()
endif()

set(MISHAP_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
if(MISHAP_SANITIZE)
  add_compile_options(-fsanitize=${MISHAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(MISHAP_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${MISHAP_SANITIZE})
elseif(NOT APPLE)
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options(-static-libstdc++ -static-libgcc -Wl,--gc-sections)
endif()
