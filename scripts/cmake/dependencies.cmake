# Libraries from the system. scripts/packages.txt names their Debian packages.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(FastFloat REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Catch2 2 REQUIRED)
find_library(CAF_CORE caf_core REQUIRED)

find_package(PkgConfig REQUIRED)
foreach(name cpp-httplib gmpxx icu-i18n icu-uc libbrotlidec libcrypto libcurl libedit libhwy libisal liblz4 libsodium libssl libsystemd libzmq libzstd pugixml
             snappy tomlplusplus)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()
add_compile_definitions(MSGPACK_NO_BOOST XXH_INLINE_ALL)
