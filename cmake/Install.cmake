include(GNUInstallDirs)
set(described "${PROJECT_BINARY_DIR}/described")
file(MAKE_DIRECTORY "${described}")
add_custom_command(
  OUTPUT "${described}/mishap.1" "${described}/mishap" "${described}/_mishap" "${described}/mishap.fish"
  COMMAND mishap __manual > mishap.1
  COMMAND mishap completion bash > mishap
  COMMAND mishap completion zsh > _mishap
  COMMAND mishap completion fish > mishap.fish
  WORKING_DIRECTORY "${described}"
  DEPENDS mishap)
add_custom_target(mishap-described ALL DEPENDS "${described}/mishap.1")

install(TARGETS mishap)
install(FILES "${described}/mishap.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${described}/mishap" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES "${described}/_mishap" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
install(FILES "${described}/mishap.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
install(FILES README.md LICENSE NOTICE.md TYPE DOC)
install(DIRECTORY docs schema TYPE DOC)

# The licences of what is linked in, where Debian keeps them.
foreach(package libboost1.81-dev libbpf-dev libbrotli-dev libc6-dev libcli11-dev libelf-dev libevent-dev libfmt-dev
                libnghttp2-dev libre2-dev libssl-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev zlib1g-dev gcc-12-base)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME "${package}" OPTIONAL)
endforeach()
foreach(name GPL-2 GPL-3 LGPL-2.1 LGPL-3)
  install(FILES "/usr/share/common-licenses/${name}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" OPTIONAL)
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/embedded/mishap_api/node_modules/preact/LICENSE"
        DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses" RENAME preact)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mishap project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fault injector for HTTP, TCP and system calls")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Breaks chosen requests on a chosen schedule, and says whether the app coped.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
