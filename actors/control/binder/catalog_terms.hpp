#pragma once

#include "actors/control/binder/binding.hpp"

// SQL Server's terms for what the catalog holds, which its functions and its views share.
namespace sixty {

/// By name, with the synonyms numeric and sysname.
extern const std::map<std::string, int> type_numbers;

/// A date's or a time's is the length of its text.
int precision_of(const sql_type& type);
/// For one of those names, the largest type that has it.
sql_type widest_type(const std::string& name);
/// A table's, or else those that a view or an inline function now gives. None if it no longer binds.
std::vector<column_definition> columns_of(const schema_object& object, const database_entry& database,
                                          const binding& context);

/// Whether the identity may read the object's text.
bool shows_definition(const schema_object& object, const database_entry& database,
                      const object_names& objects);

}  // namespace sixty
