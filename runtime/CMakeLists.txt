sixty_library(runtime/bus USES actors/host LINKS PkgConfig::libzmq)
sixty_library(runtime/client USES actors/engine actors/lib/sql/binder actors/loader runtime/bus
              LINKS nlohmann_json::nlohmann_json)
sixty_library(runtime/console USES runtime/client LINKS PkgConfig::cpp-httplib)
sixty_library(runtime/tds USES actors/host actors/lib/text
              LINKS PkgConfig::icu-uc PkgConfig::libcrypto PkgConfig::libssl)
sixty_library(runtime/topology USES actors/catalog actors/cluster actors/control actors/distribution actors/dms
                   actors/history actors/monitor actors/mover actors/session runtime/console runtime/tds
              LINKS PkgConfig::libsystemd PkgConfig::tomlplusplus)
sixty_library(runtime/cli USES runtime/topology LINKS CLI11::CLI11 PkgConfig::libedit PkgConfig::libzstd)

# Every value of a result passes through these.
set_source_files_properties(cli/result_printer.cpp client/protocol.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_executable(sixty main.cpp)
target_link_libraries(sixty PRIVATE runtime_cli)
set_target_properties(sixty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET sixty POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink sixty ${PROJECT_BINARY_DIR}/dwloader)

# The console's page is bundled from its TypeScript, and embedded.
set(web ${CMAKE_CURRENT_SOURCE_DIR}/console/web)
set(bundled ${CMAKE_CURRENT_BINARY_DIR}/web)
file(GLOB web_sources CONFIGURE_DEPENDS ${web}/*.ts ${web}/*.tsx ${web}/*.css)
add_custom_command(OUTPUT ${web}/node_modules/.package-lock.json DEPENDS ${web}/package-lock.json
                   COMMAND npm ci --silent WORKING_DIRECTORY ${web} COMMENT "Installing the console's packages")
add_custom_command(OUTPUT ${bundled}/main.js ${bundled}/main.css
                   DEPENDS ${web_sources} ${web}/node_modules/.package-lock.json WORKING_DIRECTORY ${web}
                   COMMAND node_modules/.bin/esbuild main.tsx --bundle --minify --log-level=warning --outdir=${bundled})
set_source_files_properties(console/page.cpp PROPERTIES OBJECT_DEPENDS "${bundled}/main.js;${bundled}/main.css"
                            COMPILE_OPTIONS -Wa,-I${bundled})
