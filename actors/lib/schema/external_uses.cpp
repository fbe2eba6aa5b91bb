#include "actors/lib/schema/external_uses.hpp"

#include "messages/base/error.hpp"

namespace sixty::schema {

void check_external_parts(const external_rule& table, const access_rules& rules) {
  if (entry_with_id(rules.sources, table.source) != nullptr &&
      entry_with_id(rules.formats, table.format) != nullptr)
    return;
  fail(errc::bad_external, "The table's data source or file format was dropped while this statement ran.");
}

void check_unused(object_id part, const database_entry& database) {
  for (const schema_object& each : objects_of(database)) {
    if (each.table == nullptr || !each.table->definition.external) continue;
    if (const external_rule& rule = *each.table->definition.external;
        rule.source == part || rule.format == part) {
      fail(errc::bad_external, "The external table {}.{} uses it. Drop that first.", each.schema->name,
           each.name);
    }
  }
}

}  // namespace sixty::schema
