# What `cmake --install` lays out, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)
set(packaging ${PROJECT_SOURCE_DIR}/scripts/packaging)
set(shared ${CMAKE_INSTALL_DATADIR})

install(TARGETS sixty)
install(FILES ${PROJECT_BINARY_DIR}/dwloader TYPE BIN)
install(DIRECTORY config DESTINATION ${shared}/sixty)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(FILES ${packaging}/completion.bash DESTINATION ${shared}/bash-completion/completions RENAME sixty)
install(FILES ${packaging}/completion.zsh DESTINATION ${shared}/zsh/vendor-completions RENAME _sixty)
install(FILES ${packaging}/sixty.service DESTINATION lib/systemd/system)
install(FILES ${packaging}/sysusers.conf DESTINATION lib/sysusers.d RENAME sixty.conf)

# Each notice is its makers' own file. Libraries that stay in their own packages carry theirs there.
set(notices ${CMAKE_INSTALL_DOCDIR}/third-party)
install(FILES ${packaging}/third-party.md DESTINATION ${notices} RENAME README.md)
foreach(module crelt preact style-mod uplot w3c-keyname @codemirror/autocomplete @codemirror/commands @codemirror/lang-sql
        @codemirror/language @codemirror/lint @codemirror/search @codemirror/state @codemirror/streamparser @codemirror/view
        @dagrejs/dagre @dagrejs/graphlib @lezer/common @lezer/highlight @lezer/lr @marijn/find-cluster-break
        @tanstack/table-core @tanstack/virtual-core)
  string(REGEX REPLACE "^@(.*)/" "\\1-" name ${module})
  install(FILES runtime/console/web/node_modules/${module}/LICENSE DESTINATION ${notices} RENAME ${name})
endforeach()
foreach(package cppzmq-dev libcli11-dev libfast-float-dev libmsgpack-cxx-dev libxxhash-dev nlohmann-json3-dev)
  string(REGEX REPLACE "^lib|3?-dev$" "" name ${package})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${notices} RENAME ${name} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "sixty")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MPP data warehouse that runs the T-SQL of PDW and Synapse")
set(CPACK_PACKAGE_DESCRIPTION "It runs in one process or across machines, and answers SQL Server's drivers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/postinst)
include(CPack)
