// The procedures that describe or change a database's objects.
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/script/renaming.hpp"
#include "actors/lib/system_views/space_used.hpp"
#include "actors/session/procedure_registry.hpp"

namespace sixty::procedures {

preparation spaceused(procedure_use& use) {
  const sql::binder::object_names& objects = use.given.context.objects;
  const std::string name = sql::script::text_of(use.values[0]);
  const table_ptr table = name.empty() ? nullptr : objects.table(tsql::parse_object_name(name), "").table;
  return answering(system_views::space_summary(
      table.get(), objects.visible_part_of(objects.current_database()), use.given.session.settings.shape));
}

preparation change_role_member(procedure_use& use) {
  const tsql::position where = use.given.where;
  const tsql::membership_statement written{{sql::script::text_of(use.values[0]), where},
                                           {sql::script::text_of(use.values[1]), where},
                                           use.name == "sp_addrolemember"};
  return prepare_definition({sql::binder::bind_changes(written, use.given.context)});
}

preparation rename(procedure_use& use) {
  return prepare_definition({sql::script::bind_renaming(use.values, use.given.where, use.given.context)});
}

// A view is read afresh at each use, so all that is left to do is to say whether it still works.
preparation refreshview(procedure_use& use) {
  sql::binder::check_view(
      {tsql::parse_object_name(sql::script::text_of(use.values[0])).parts, use.given.where},
      use.given.context);
  return nothing_to_do();
}

}  // namespace sixty::procedures
