# Plain libraries.
sixty_library(actors/lib/os USES messages/plan LINKS PkgConfig::libsodium Threads::Threads spdlog::spdlog)
sixty_library(actors/lib/vectors USES messages/batch LINKS PkgConfig::libhwy)
sixty_library(actors/lib/values USES actors/lib/vectors messages/catalog LINKS FastFloat::fast_float PkgConfig::gmpxx)
sixty_library(actors/lib/functions USES actors/lib/values actors/lib/vectors messages/plan
              LINKS PkgConfig::icu-i18n PkgConfig::icu-uc PkgConfig::libcrypto PkgConfig::libisal PkgConfig::libsodium
                    nlohmann_json::nlohmann_json)
sixty_library(actors/lib/store USES actors/lib/os
              LINKS PkgConfig::libcrypto PkgConfig::libcurl PkgConfig::liblz4 PkgConfig::pugixml nlohmann_json::nlohmann_json)
sixty_library(actors/lib/sqlite USES actors/lib/os LINKS SQLite::SQLite3 nlohmann_json::nlohmann_json)
set_source_files_properties(lib/sqlite/sqlite.cpp PROPERTIES COMPILE_DEFINITIONS SQLITE_ENABLE_SESSION)
sixty_library(actors/lib/segment USES actors/lib/functions actors/lib/store
              LINKS PkgConfig::gmpxx PkgConfig::libbrotlidec PkgConfig::libisal PkgConfig::liblz4 PkgConfig::libzstd
                    PkgConfig::snappy)
sixty_library(actors/lib/text USES actors/lib/segment
              LINKS FastFloat::fast_float PkgConfig::icu-uc PkgConfig::libhwy PkgConfig::libisal PkgConfig::libzstd
                    nlohmann_json::nlohmann_json)
sixty_library(actors/lib/lake USES actors/lib/text LINKS PkgConfig::icu-uc)
sixty_library(actors/lib/exec USES actors/lib/lake LINKS PkgConfig::libhwy)
sixty_library(actors/lib/schema USES actors/lib/functions)

# The stages of the SQL compiler, in order, and what is built on them.
sixty_library(actors/lib/sql/parser USES actors/lib/values messages/plan)
sixty_library(actors/lib/sql/ir USES actors/lib/functions actors/lib/sql/parser)
sixty_library(actors/lib/sql/binder USES actors/lib/schema actors/lib/sql/ir)
sixty_library(actors/lib/sql/optimizer USES actors/lib/schema actors/lib/sql/ir actors/lib/text)
sixty_library(actors/lib/sql/materialized USES actors/lib/sql/binder actors/lib/sql/optimizer)
sixty_library(actors/lib/sql/placement USES actors/lib/sql/binder actors/lib/sql/optimizer)
sixty_library(actors/lib/sql/lowering USES actors/lib/sql/placement)
sixty_library(actors/lib/sql/explain USES actors/lib/sql/lowering LINKS PkgConfig::pugixml)
sixty_library(actors/lib/sql/script USES actors/lib/sql/binder)
sixty_library(actors/lib/system_views USES actors/lib/sql/explain)
sixty_library(actors/lib/advisor USES actors/lib/sql/materialized actors/lib/system_views)

# The actors.
sixty_library(actors/host USES actors/lib/store messages/protocol LINKS ${CAF_CORE})
sixty_library(actors/session USES actors/host actors/lib/advisor actors/lib/lake actors/lib/sql/script)
sixty_library(actors/control USES actors/host actors/lib/schema actors/lib/sql/parser)
sixty_library(actors/cluster USES actors/host)
sixty_library(actors/mover USES actors/host actors/lib/sql/binder)
sixty_library(actors/catalog USES actors/host actors/lib/schema actors/lib/sqlite LINKS nlohmann_json::nlohmann_json)
sixty_library(actors/history USES actors/host actors/lib/sqlite actors/lib/system_views
              LINKS nlohmann_json::nlohmann_json)
sixty_library(actors/loader USES actors/host actors/lib/text)
sixty_library(actors/dms USES actors/host actors/lib/schema actors/lib/text)
sixty_library(actors/distribution USES actors/host actors/lib/segment)
sixty_library(actors/engine USES actors/host actors/lib/exec)
sixty_library(actors/monitor USES actors/host)

# The loops over rows gain from vectorizing and unrolling.
target_compile_options(actors_dms PRIVATE -O3)
set_source_files_properties(lib/lake/chunk_decoder.cpp PROPERTIES COMPILE_OPTIONS -O3)
foreach(target lib_exec lib_segment lib_vectors)
  target_compile_options(actors_${target} PRIVATE -O3)
endforeach()
file(GLOB kernels lib/functions/*kernel*.cpp lib/functions/*evaluat*.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(lib/text/chunk_converter.cpp lib/text/column_converter.cpp lib/text/field_blocks.cpp
                            lib/text/column_guess.cpp lib/text/parquet_source.cpp lib/text/totals_line.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)

# No rows pass through these, and they compile in two thirds of the time.
foreach(target catalog cluster control history monitor mover session lib_advisor lib_sqlite lib_system_views lib_sql_binder
               lib_sql_explain lib_sql_ir lib_sql_lowering lib_sql_materialized lib_sql_optimizer lib_sql_parser
               lib_sql_placement lib_sql_script)
  target_compile_options(actors_${target} PRIVATE -O1)
endforeach()
