#pragma once

#include <map>
#include <string>
#include <vector>

#include "messages/catalog/snapshot.hpp"

// Scripts rely on SQL Server's fixed ids, and on the ranges that it leaves to users. The catalog counts all
// its ids from one sequence, so views and functions show these in their place.
namespace sixty::sql::binder {

/// Their ids are below those of any stored schema.
const schema_entry& system_schema();
const schema_entry& information_schema();

/// dbo is 1, INFORMATION_SCHEMA 3 and sys 4. Users' own are from 5 to 16383.
object_id shown_id(const schema_entry& schema, const database_entry& database);

struct shown_schema {
  object_id id = 0;
  std::string name;
  principal_id owner = owner_id;
};
/// By name_key, with those that every database of SQL Server has.
std::map<std::string, shown_schema> shown_schemas(const database_entry& database);

/// master is 1 and tempdb 2. Users' own are from 5. The id 0 stays.
object_id shown_database_id(object_id stored, const snapshot& view);

/// On the server sa is 1, public 2 and sysadmin 3, and logins are above 256. A database's need no change.
principal_id shown_principal_id(principal_id stored, bool on_server);
/// The users INFORMATION_SCHEMA and sys, which own those schemas and do nothing.
const std::vector<principal>& system_users();
/// A user has its login's.
std::string sid_of(const principal& holder, bool on_server);

}  // namespace sixty::sql::binder
