include(duckdb)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX io_shim)
add_library(io_shim MODULE EXCLUDE_FROM_ALL faults/io_shim.cpp)
target_compile_options(io_shim PRIVATE -fno-sanitize=all)
add_executable(sixty_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(sixty_tests PRIVATE runtime_cli Catch2::Catch2 duckdb nlohmann_json::nlohmann_json PkgConfig::libisal
                                          PkgConfig::liblz4 PkgConfig::libhwy)
target_compile_options(sixty_tests PRIVATE -O0) # They mostly wait on other processes, and compile twice as fast.
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
                            "SIXTY_PROGRAM=\"$<TARGET_FILE:sixty>\";SIXTY_SOURCES=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(sixty_tests sixty io_shim)

include(Catch)
catch_discover_tests(sixty_tests PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION CLIENT_NOT_INSTALLED)

add_test(NAME "A cluster runs on three network namespaces" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND tests/cluster/namespaces.sh $<TARGET_FILE:sixty>)
add_test(NAME "A client that vanishes loses its locks"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/vanishing.sh $<TARGET_FILE:sixty>)
add_test(NAME "A short run of chaos loses nothing" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND scripts/chaos --seed 1 --faults 25 --sixty $<TARGET_FILE:sixty>)
add_test(NAME "A short run of chaos with a store and a standby loses nothing" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND scripts/chaos --seed 1 --faults 15 --store azure --sixty $<TARGET_FILE:sixty>)
if(NOT SIXTY_SANITIZE)
  add_test(NAME "An ordinary user can follow the getting-started page from the package"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/package.sh ${PROJECT_BINARY_DIR})
endif()
get_directory_property(scripted TESTS)
set_tests_properties(${scripted} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
