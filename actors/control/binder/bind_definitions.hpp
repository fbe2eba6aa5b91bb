#pragma once

#include <vector>

#include "actors/control/binder/names.hpp"
#include "messages/changes.hpp"

// Statements that only change the catalog.
namespace sixty {

using change_list = std::vector<change::any>;

change_list bind_changes(const tsql::create_table_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_table_statement& written, const object_names& objects);
change_list bind_changes(const tsql::create_schema_statement& written, const object_names& objects);
change_list bind_changes(const tsql::drop_schema_statement& written, const object_names& objects);
change_list bind_changes(const tsql::set_password_statement& written, const object_names& objects);

}  // namespace sixty
