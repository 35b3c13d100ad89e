# Writes NAME.inc for TARGET to include: one `{"stem", "content"},` for each file, in the order given.
function(mishap_embed target name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    get_filename_component(stem "${path}" NAME_WE)
    file(READ "${path}" content)
    string(APPEND entries "{\"${stem}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(folder "${PROJECT_BINARY_DIR}/embedded/${target}")
  file(WRITE "${folder}/${name}.new" "${entries}")
  file(COPY_FILE "${folder}/${name}.new" "${folder}/${name}.inc" ONLY_IF_DIFFERENT)
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()

# Compiles SOURCE for the kernel's eBPF machine, with any further flags, and writes the object's bytes as NAME.inc for
# TARGET to include.
function(mishap_embed_bpf target name source)
  find_program(MISHAP_BPF_COMPILER NAMES clang-19 clang REQUIRED)
  set(out "${PROJECT_BINARY_DIR}/embedded/${target}/${name}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/embedded/${target}")
  add_custom_command(
    OUTPUT "${out}.inc"
    COMMAND "${MISHAP_BPF_COMPILER}" --target=bpf ${ARGN} -O2 -g -Wall -Wextra -Werror -I "${CMAKE_CURRENT_SOURCE_DIR}"
            -idirafter "/usr/include/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu" "-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=."
            -MD -MT "${out}.inc" -MF "${out}.d" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${out}.o"
    COMMAND "${CMAKE_COMMAND}" "-DFROM=${out}.o" "-DTO=${out}.inc" -P "${PROJECT_SOURCE_DIR}/cmake/WriteBytes.cmake"
    DEPENDS "${source}"
    DEPFILE "${out}.d")
  target_sources(${target} PRIVATE "${out}.inc")
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/embedded/${target}")
endfunction()

# Bundles web/, and writes the bytes of each of its three files as NAME.inc for TARGET to include.
function(mishap_embed_page target)
  find_program(MISHAP_NPM npm REQUIRED)
  set(web "${PROJECT_SOURCE_DIR}/web")
  set(out "${PROJECT_BINARY_DIR}/embedded/${target}")
  set(modules "${out}/node_modules")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${web}/src/*")
  file(MAKE_DIRECTORY "${out}")
  add_custom_command(
    OUTPUT "${modules}/.package-lock.json"
    COMMAND "${CMAKE_COMMAND}" -E copy "${web}/package.json" "${web}/package-lock.json" "${out}"
    COMMAND "${MISHAP_NPM}" ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY "${out}"
    DEPENDS "${web}/package-lock.json")
  set(outputs "")
  set(write_each "")
  foreach(name index.html main.js style.css)
    list(APPEND outputs "${out}/${name}.inc")
    list(APPEND write_each COMMAND "${CMAKE_COMMAND}" "-DFROM=${out}/${name}" "-DTO=${out}/${name}.inc" -P
         "${PROJECT_SOURCE_DIR}/cmake/WriteBytes.cmake")
  endforeach()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E env "NODE_PATH=${modules}" "${modules}/.bin/esbuild" main.tsx style.css index.html --bundle
            --minify --format=esm --loader:.html=copy --log-level=warning "--outdir=${out}" ${write_each}
    WORKING_DIRECTORY "${web}/src"
    DEPENDS ${sources} "${web}/tsconfig.json" "${modules}/.package-lock.json")
  target_sources(${target} PRIVATE ${outputs})
  target_include_directories(${target} SYSTEM PRIVATE "${out}")
endfunction()
