#include "tests/support/pretend_warehouse.hpp"

#include <memory>
#include <variant>

#include "actors/lib/schema/apply_changes.hpp"
#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/bind_principals.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/values/hash.hpp"

namespace sixty::test {
namespace {

change_list changes_of(const tsql::statement& what, const sql::binder::object_names& objects) {
  sql::binder::statement_binding statement({});
  const sql::binder::binding context{statement, objects};
  return std::visit(
      [&](const auto& written) -> change_list {
        if constexpr (requires { sql::binder::bind_changes(written, context); }) {
          return sql::binder::bind_changes(written, context);
        } else {
          fail(errc::internal, "This statement needs a real warehouse.");
        }
      },
      what);
}

}  // namespace

pretend_warehouse::pretend_warehouse() {
  view_.distributions = 60;
  for (const std::string_view name : {master_database, default_database}) {
    const change_list made{change::create_database{std::string(name), std::string(default_collation_name),
                                                   view_.ids->next(), view_.ids->next()}};
    schema::apply_changes(made, view_);
  }
}

void pretend_warehouse::define(std::string_view batch) {
  const tsql::script parsed = tsql::parse_batch(batch);
  for (const auto& each : parsed.instructions) schema::apply_changes(changes_of(each.what, names()), view_);
}

void pretend_warehouse::add_table(const std::string& declaration, std::int64_t rows,
                                  const std::map<std::string, std::int64_t>& value_counts) {
  const tsql::script parsed = tsql::parse_batch("CREATE TABLE " + declaration);
  const change_list changes = changes_of(parsed.instructions.at(0).what, names());
  auto table = std::make_shared<table_version>(std::get<change::create_table>(changes.at(0)).definition);
  table->rows = rows;
  table->segments.push_back(
      std::make_shared<segment>(segment{{1}, 0, packed_summaries::of(table->statistics)}));
  for (std::size_t position = 0; auto& column : table->statistics) {
    column.bytes = rows * 8;
    const auto given = value_counts.find(table->definition.columns[position++].name);
    const std::int64_t count = given != value_counts.end() ? given->second : rows;
    const std::int64_t step = given != value_counts.end() ? 1 : 1 + rows / 100'000;
    for (std::int64_t i = 0; i < count; i += step) column.sketch.add(values::hash_integer(i));
  }
  schema_entry& dbo = view_.databases.at(name_key(default_database)).schemas.at(name_key("dbo"));
  dbo.tables.add(table->definition.id, table->definition.name, table);
  schema::list_constraints(dbo, table->definition);
}

schema::identity pretend_warehouse::user(const std::string& name) const {
  return sql::binder::impersonated({name}, /*is_login=*/false, names());
}

object_id pretend_warehouse::id_of(std::string_view object) const {
  return names().table(tsql::parse_object_name(object), "SELECT").id();
}

sql::binder::bound_query pretend_warehouse::bind(std::string_view query, schema::identity who,
                                                 const std::stop_token& cancel) const {
  const tsql::script parsed = tsql::parse_batch(query);
  return sql::binder::bind_statement(std::get<tsql::query_statement>(parsed.instructions.at(0).what),
                                     names(who), {.cancel = cancel});
}

sql::binder::object_names pretend_warehouse::names(schema::identity who) const {
  return {view_, std::string(default_database), who};
}

}  // namespace sixty::test
