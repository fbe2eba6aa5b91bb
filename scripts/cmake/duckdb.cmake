# Defines the target `duckdb`, with which the tests write other people's Parquet. Debian has no DuckDB, so it is
# fetched when the tests are first built, and cached outside the checkout.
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
set(folder ${cache}/sixty/duckdb-${version}-${platform})

add_custom_target(fetch_duckdb BYPRODUCTS ${folder}/libduckdb.so ${folder}/duckdb.h
                  COMMAND ${CMAKE_COMMAND} -DDUCKDB_DIR=${folder} -DVERSION=${version} -DPLATFORM=${platform}
                          -DCHECKSUM=${checksum} -P ${CMAKE_CURRENT_LIST_DIR}/fetch_duckdb.cmake)
add_library(duckdb INTERFACE)
target_include_directories(duckdb SYSTEM INTERFACE ${folder})
target_link_libraries(duckdb INTERFACE ${folder}/libduckdb.so)
add_dependencies(duckdb fetch_duckdb)
