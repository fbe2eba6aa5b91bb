#include "actors/lib/sql/binder/shown_ids.hpp"

#include <array>
#include <set>

#include "actors/lib/schema/rights.hpp"

namespace sixty::sql::binder {
namespace {

constexpr object_id first_own_id = 5;
constexpr object_id own_schema_ids = first_fixed_role - first_own_id;

/// The range is reused, so the older of two schemas that would share an id keeps it.
object_id own_schema_id(object_id stored, const database_entry& database) {
  if (stored < own_schema_ids) return first_own_id + stored;
  std::set<object_id> by_age;
  for (const auto& [key, each] : database.schemas) {
    if (each.id <= stored) by_age.insert(each.id);
  }
  std::set<object_id> taken;
  object_id place = 0;
  for (const object_id each : by_age) {
    place = each % own_schema_ids;
    if (std::ssize(taken) >= own_schema_ids) return end_of_fixed_roles + stored;
    while (!taken.insert(place).second) place = (place + 1) % own_schema_ids;
  }
  return first_own_id + place;
}

}  // namespace

const schema_entry& system_schema() {
  static const schema_entry schema{-4, "sys"};
  return schema;
}

const schema_entry& information_schema() {
  static const schema_entry schema{-3, "INFORMATION_SCHEMA"};
  return schema;
}

object_id shown_id(const schema_entry& schema, const database_entry& database) {
  if (schema.name == default_schema) return owner_id;
  return schema.id < 0 ? -schema.id : own_schema_id(schema.id, database);
}

std::map<std::string, shown_schema> shown_schemas(const database_entry& database) {
  std::map<std::string, shown_schema> all;
  // Each built-in user and role but public has a schema with its name and its id.
  const auto add_own = [&](const principal& owner) {
    all[name_key(owner.name)] = {owner.id, owner.name, owner.id};
  };
  for (const auto& each : system_users()) add_own(each);
  for (const auto& [key, each] : new_database_rules()->principals) {
    if (each.id == guest_id || each.name.starts_with("db_")) add_own(each);
  }
  for (const auto& [key, schema] : database.schemas) {
    all[key] = {shown_id(schema, database), schema.name, schema::owner_of({&database, &schema})};
  }
  return all;
}

object_id shown_database_id(object_id stored, const snapshot& view) {
  if (stored == 0) return 0;
  if (stored == temporary_database_id) return 2;
  const database_entry* master = find_named(view.databases, master_database);
  return master != nullptr && master->id == stored ? 1 : first_own_id - 1 + stored;
}

principal_id shown_principal_id(principal_id stored, bool on_server) {
  if (!on_server || stored == owner_id) return stored;
  if (stored == public_role) return 2;
  return stored == first_fixed_role ? 3 : stored + 256;
}

const std::vector<principal>& system_users() {
  static const std::vector<principal> users{{-information_schema().id, information_schema().name},
                                            {-system_schema().id, system_schema().name}};
  return users;
}

std::string sid_of(const principal& holder, bool on_server) {
  const principal_id login = on_server ? holder.id : holder.login;
  if (login == owner_id) return "\1";
  const std::array<std::int64_t, 2> parts{login, on_server || login != 0 ? 0 : holder.id + 1};
  return {reinterpret_cast<const char*>(parts.data()), sizeof(parts)};
}

}  // namespace sixty::sql::binder
