add_executable(mishap-load load/load.cpp)
target_link_libraries(mishap-load PRIVATE mishap_http1 dep::cli11)
mishap_precompile(mishap-load)
