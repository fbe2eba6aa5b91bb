sixty_library(actors/common USES messages
              LINKS ${CAF_CORE} spdlog::spdlog PkgConfig::libhwy PkgConfig::libsodium Threads::Threads)
sixty_library(actors/dms USES actors/common LINKS FastFloat::fast_float)
sixty_library(actors/distribution/parquet USES actors/common LINKS PkgConfig::liblz4 PkgConfig::libzstd)
sixty_library(actors/distribution USES actors/distribution/parquet)
sixty_library(actors/loader USES actors/common LINKS PkgConfig::libisal PkgConfig::libzstd PkgConfig::icu-uc)
sixty_library(actors/engine USES actors/common LINKS duckdb)
sixty_library(actors/catalog USES actors/common LINKS SQLite::SQLite3 nlohmann_json::nlohmann_json)
sixty_library(actors/monitor USES actors/common)
sixty_library(actors/control/tsql USES messages)
sixty_library(actors/control/access USES messages)
sixty_library(actors/control/binder USES actors/control/access actors/control/tsql)
sixty_library(actors/control/planner USES actors/control/binder)
sixty_library(actors/control/system_views USES actors/common actors/control/binder)
sixty_library(actors/control/advisor USES actors/control/planner actors/control/system_views)
sixty_library(actors/control/scripts USES actors/control/binder)
sixty_library(actors/control USES actors/control/advisor actors/control/scripts)

# The load path's loops gain from vectorizing and unrolling.
target_compile_options(actors_dms PRIVATE -O3)
target_compile_options(actors_distribution_parquet PRIVATE -O3)

# No rows pass through these, and they compile in two thirds of the time.
foreach(target catalog control control_access control_advisor control_binder control_planner control_scripts control_system_views control_tsql monitor)
  target_compile_options(actors_${target} PRIVATE -O1)
endforeach()
