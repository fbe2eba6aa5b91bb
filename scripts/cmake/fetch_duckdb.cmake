# Run with -P. Fetches DuckDB's makers' builds with npm into DUCKDB_DIR.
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

unpack_from_npm(@duckdb/node-bindings-${PLATFORM}@${VERSION} ${CHECKSUM} libduckdb.so ${DUCKDB_DIR})
# The library's package has no header. It exports every function of this older one.
unpack_from_npm(duckdb@1.4.4 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
                src/duckdb/src/include/duckdb.h ${DUCKDB_DIR})
