#pragma once

#include "messages/catalog/snapshot.hpp"

// An external table's data source and file format last as long as it does.
namespace sixty::schema {

/// Throws if another commit has dropped either.
void check_external_parts(const external_rule& table, const access_rules& rules);
/// Throws if a table has the data source or the file format with that id.
void check_unused(object_id part, const database_entry& database);

}  // namespace sixty::schema
