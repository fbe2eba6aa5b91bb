#pragma once

#include "actors/lib/sqlite/sqlite.hpp"
#include "messages/catalog/snapshot.hpp"

// How the catalog lies in SQLite. Any change here needs a new format version, and a migration from each older
// one.
namespace sixty {

inline constexpr std::int64_t catalog_format_version = 8;

/// False for a new file. Throws, leaving the file untouched, if it is not a catalog or has a newer format.
bool has_catalog(sqlite::database& file);
/// Brings an older format up to date. For within a transaction.
void migrate_catalog(sqlite::database& file);
void create_catalog(sqlite::database& file, std::uint32_t distributions, const table_defaults& defaults,
                    const std::string& password_hash);
snapshot read_snapshot(sqlite::database& file);

/// Of a table that is listed already. Its name and schema are left as they are.
void write_definition(sqlite::database& file, const table_definition& table);

}  // namespace sixty
