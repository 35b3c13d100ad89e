# Parsing the standard library is most of the cost of a file, so the first target does it once for all.
function(mishap_precompile target)
  if(target STREQUAL "mishap_base")
    target_precompile_headers(${target} PRIVATE
      <algorithm> <array> <atomic> <charconv> <chrono> <coroutine> <deque> <expected> <filesystem> <functional> <map>
      <memory> <mutex> <optional> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
  else()
    target_precompile_headers(${target} REUSE_FROM mishap_base)
  endif()
endfunction()

# Makes the folder src/NAME a library. Its include path holds links to its own folder and to the layers that it
# USES, and to nothing else, so an include that breaks the layering does not compile.
function(mishap_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
  set(view "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${folder}" "${view}/${name}" SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(TRANSFORM arg_USES PREPEND mishap_)
  add_library(mishap_${name} STATIC ${sources})
  target_include_directories(mishap_${name} PUBLIC "${view}")
  target_link_libraries(mishap_${name} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  mishap_precompile(mishap_${name})
endfunction()
