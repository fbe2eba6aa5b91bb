# Defines the target `duckdb`. Debian has no DuckDB, so unless DUCKDB_DIR names a folder that holds
# libduckdb.so and duckdb.h, its makers' builds are fetched with npm and cached outside the checkout.
set(DUCKDB_DIR "" CACHE PATH "Folder that holds libduckdb.so and duckdb.h")

function(unpack_from_npm package checksum member folder)
  cmake_path(GET member FILENAME name)
  if(EXISTS ${folder}/${name})
    return()
  endif()
  message(STATUS "Fetching ${name} from the npm package ${package}")
  set(scratch ${folder}/fetching)
  file(MAKE_DIRECTORY ${scratch})
  execute_process(COMMAND npm pack --silent ${package} WORKING_DIRECTORY ${scratch}
                  OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(SHA256 ${scratch}/${archive} found)
  if(NOT found STREQUAL checksum)
    message(FATAL_ERROR "${package} has the checksum ${found}, not ${checksum}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${scratch}/${archive} DESTINATION ${scratch} PATTERNS package/${member})
  file(RENAME ${scratch}/package/${member} ${folder}/${name})
  file(REMOVE_RECURSE ${scratch})
endfunction()

if(NOT DUCKDB_DIR)
  set(version 2.0.0-r.1)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(platform linux-arm64)
    set(checksum 7beb1a3497a24a5ae4de0fbd530d369ef32c557e64fef2ccf332ae4e1308a2d5)
  else()
    set(platform linux-x64)
    set(checksum 2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556)
  endif()
  set(cache $ENV{XDG_CACHE_HOME})
  if(NOT cache)
    set(cache $ENV{HOME}/.cache)
  endif()
  set(DUCKDB_DIR ${cache}/sixty/duckdb-${version}-${platform})
  foreach(member libduckdb.so LICENSE)
    unpack_from_npm(@duckdb/node-bindings-${platform}@${version} ${checksum} ${member} ${DUCKDB_DIR})
  endforeach()
  # The library's package has no header. It exports every function of this older one.
  unpack_from_npm(duckdb@1.4.4 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
                  src/duckdb/src/include/duckdb.h ${DUCKDB_DIR})
endif()

add_library(duckdb SHARED IMPORTED)
set_target_properties(duckdb PROPERTIES IMPORTED_LOCATION ${DUCKDB_DIR}/libduckdb.so
                                        INTERFACE_INCLUDE_DIRECTORIES ${DUCKDB_DIR})
