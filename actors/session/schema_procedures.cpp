// The procedures that describe or change a database's objects.
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/script/renaming.hpp"
#include "actors/lib/system_views/space_used.hpp"
#include "actors/session/procedure_registry.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::procedures {

preparation helptext(procedure_use& use) {
  constexpr errc no_such_object{15009};
  constexpr errc no_text{15197};
  constexpr std::int32_t longest_line = 255;
  const sql::binder::binding& context = use.given.context;
  const std::string name = sql::script::text_of(use.values[0]);
  const auto found = sql::binder::object_named(name, context);
  if (!found) fail(no_such_object, "The object {} does not exist in this database.", quoted_excerpt(name));
  const auto text = sql::binder::definition_of(found->object, *found->database, context.objects);
  if (!text) fail(no_text, "There is no text that you may read for the object {}.", quoted_excerpt(name));
  system_views::small_result lines{{"Text"}, {sql_type::sized(type_id::nvarchar, longest_line)}};
  for (std::string_view rest = *text; !rest.empty();) {
    const std::string_view line =
        text_prefix(rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1), longest_line);
    lines.rows.push_back({value::of_bytes(std::string(line))});
    rest.remove_prefix(line.size());
  }
  return answering({lines});
}

preparation spaceused(procedure_use& use) {
  const sql::binder::object_names& objects = use.given.context.objects;
  const std::string name = sql::script::text_of(use.values[0]);
  const table_ptr table = name.empty() ? nullptr : objects.measured_table(tsql::parse_object_name(name));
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
