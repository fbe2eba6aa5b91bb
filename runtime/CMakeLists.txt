sixty_library(runtime/bus USES actors/common LINKS PkgConfig::libzmq)
sixty_library(runtime/client USES runtime/bus actors/engine actors/loader)
sixty_library(runtime/topology
              USES runtime/client actors/catalog actors/control actors/distribution actors/dms actors/engine actors/monitor
              LINKS PkgConfig::tomlplusplus)
sixty_library(runtime/cli USES runtime/topology LINKS CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::libedit)

add_executable(sixty main.cpp)
target_link_libraries(sixty PRIVATE runtime_cli)
set_target_properties(sixty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET sixty POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink sixty ${PROJECT_BINARY_DIR}/dwloader)
