#include "actors/lib/schema/permissions.hpp"

#include <algorithm>

namespace sixty::schema {

std::span<const permission_kind> permission_kinds() {
  static const std::vector<permission_kind> all{
      {"SELECT", "SL", "DCO"},
      {"INSERT", "IN", "DCO"},
      {"UPDATE", "UP", "DCO"},
      {"DELETE", "DL", "DCO"},
      {"EXECUTE", "EX", "DCO"},
      {"REFERENCES", "RF", "DCO"},
      {"ALTER", "AL", "DCOP"},
      {"CONTROL", "CL", "DCOP"},
      {"VIEW DEFINITION", "VW", "DCOP"},
      {"TAKE OWNERSHIP", "TO", "DCOP"},
      {"UNMASK", "UMSK", "DCO"},
      {"IMPERSONATE", "IM", "P"},
      {"CONNECT", "CO", "D"},
      {"CREATE TABLE", "CRTB", "D", "ALTER"},
      {"CREATE VIEW", "CRVW", "D", "ALTER"},
      {"CREATE PROCEDURE", "CRPR", "D", "ALTER"},
      {"CREATE FUNCTION", "CRFN", "D", "ALTER"},
      {"CREATE SCHEMA", "CRSM", "D", "ALTER ANY SCHEMA"},
      {"CREATE ROLE", "CRRL", "D", "ALTER ANY ROLE"},
      {"ALTER ANY USER", "ALUS", "D", "ALTER"},
      {"ALTER ANY ROLE", "ALRL", "D", "ALTER"},
      {"ALTER ANY SCHEMA", "ALSM", "D", "ALTER"},
      {"ALTER ANY DATASPACE", "ALDS", "D", "ALTER"},
      {"ALTER ANY EXTERNAL DATA SOURCE", "AEDS", "SD"},
      {"ALTER ANY EXTERNAL FILE FORMAT", "AEFF", "SD"},
      {"ALTER ANY MASK", "AAMK", "D"},
      {"ALTER ANY SECURITY POLICY", "ALSP", "D"},
      {"SHOWPLAN", "SPLN", "D"},
      {"BACKUP DATABASE", "BADB", "D"},
      {"ADMINISTER DATABASE BULK OPERATIONS", "DABO", "D", "ADMINISTER BULK OPERATIONS"},
      {"VIEW DATABASE STATE", "VWDS", "D", "VIEW SERVER STATE"},
      {"KILL DATABASE CONNECTION", "KIDC", "D", "ALTER ANY CONNECTION"},
      {"CONTROL SERVER", "CL", "S"},
      {"CONNECT SQL", "COSQ", "S"},
      {"VIEW SERVER STATE", "VWSS", "S", "ALTER SERVER STATE"},
      {"ALTER SERVER STATE", "ALSS", "S"},
      {"ADMINISTER BULK OPERATIONS", "ADBO", "S"},
      {"CREATE ANY DATABASE", "CRDB", "S", "ALTER ANY DATABASE"},
      {"VIEW ANY DATABASE", "VWDB", "S", "VIEW ANY DEFINITION"},
      {"VIEW ANY DEFINITION", "VWAD", "S"},
      {"ALTER ANY LOGIN", "ALLG", "S"},
      {"ALTER ANY DATABASE", "ALDB", "S"},
      {"ALTER ANY CONNECTION", "ALCO", "S"}};
  return all;
}

const permission_kind* find_permission(std::string_view name) {
  const auto found = std::ranges::find(permission_kinds(), name, &permission_kind::name);
  return found == permission_kinds().end() ? nullptr : &*found;
}

std::vector<permission_entry> inherent_permissions(const principal& holder, const securable& on) {
  static const std::map<std::string, std::vector<std::string>> by_role{
      {"sysadmin", {"CONTROL SERVER"}},
      {"db_owner", {"CONTROL"}},
      {"db_accessadmin", {"ALTER ANY USER", "CREATE SCHEMA", "CONNECT"}},
      {"db_securityadmin", {"ALTER ANY ROLE", "CREATE SCHEMA", "VIEW DEFINITION"}},
      {"db_ddladmin",
       {"ALTER ANY SCHEMA", "ALTER ANY DATASPACE", "CREATE TABLE", "CREATE VIEW", "CREATE PROCEDURE",
        "CREATE FUNCTION", "REFERENCES"}},
      {"db_backupoperator", {"BACKUP DATABASE"}},
      {"db_datareader", {"SELECT"}},
      {"db_datawriter", {"INSERT", "UPDATE", "DELETE"}},
      {"db_denydatareader", {"SELECT"}},
      {"db_denydatawriter", {"INSERT", "UPDATE", "DELETE"}},
      {"loginmanager", {"ALTER ANY LOGIN"}},
      {"dbmanager", {"CREATE ANY DATABASE"}}};
  std::vector<permission_entry> held;
  if (!holder.is_fixed_role() || !by_role.contains(holder.name)) return held;
  for (const auto& name : by_role.at(holder.name)) {
    held.push_back(
        {on, name,
         holder.name.starts_with("db_deny") ? permission_state::denied : permission_state::granted});
  }
  return held;
}

}  // namespace sixty::schema
