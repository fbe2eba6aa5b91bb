#include "actors/session/load_plan.hpp"

#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

table_definition define_new_table(const begin_load& request, const tsql::dotted_name& name,
                                  const sql::binder::binding& context) {
  auto statements = tsql::parse_batch("CREATE TABLE t " + request.new_table).instructions;
  auto* create =
      statements.size() == 1 ? std::get_if<tsql::create_table_statement>(&statements[0].what) : nullptr;
  if (create == nullptr) {
    fail(errc::bad_message, "A load's new table has to be a list of columns, with its options.");
  }
  create->name = name;
  return std::get<change::create_table>(sql::binder::bind_changes(*create, context).at(0)).definition;
}

/// A column that the files lack gets its default, or the identity's next values, in place of NULL.
std::vector<column_definition> as_loaded(const table_definition& table, const sql::binder::binding& context) {
  std::vector<column_definition> columns = table.columns;
  for (auto& column : columns) {
    value fallback;
    // One that cannot be worked out is a bad field, in the rows that need it.
    const bool is_sound =
        !attempt([&] { fallback = sql::evaluate(sql::binder::default_of(column, context)); });
    column.initial = !is_sound       ? "DEFAULT " + column.default_text
                     : fallback.null ? std::nullopt
                                     : std::optional(values::to_text(fallback, column.type));
    column.nullable |= table.identity && table.identity->column_id == column.id;
  }
  return columns;
}

}  // namespace

load_plan::load_plan(const begin_load& request, const sql::binder::binding& context) {
  const sql::binder::object_names& objects = context.objects;
  const tsql::dotted_name written = tsql::parse_object_name(request.table);
  sql::binder::found_table found = objects.find(written);
  if (found.exists()) {
    objects.require("INSERT", found, written.where);
    if (request.mode == load_mode::reload) objects.require("DELETE", found, written.where);
    if (request.mode == load_mode::reload && found.table &&
        objects.held().is_kept_from_rows(found.securable())) {
      fail(errc::permission_denied,
           "A reload would delete rows of {} that a security policy hides from you. DELETE your own, and "
           "then append.",
           found.name());
    }
    if (request.mode == load_mode::upsert) objects.require("UPDATE", found, written.where);
  }
  if (found.table && found.table->load_ids->contains(request.id)) {
    fail(errc::load_repeated, "A load with the id {} has been applied to {} already.",
         quoted_excerpt(request.id), found.name());
  }
  if (!request.new_table.empty()) {
    if (found.table) {
      fail(errc::object_exists, "The table {} exists already. To add rows to it, leave out --create.",
           found.name());
    }
    found = sql::binder::place_for(written, "CREATE TABLE", objects);
    found.table = std::make_shared<table_version>(define_new_table(request, written, context));
    write.changes.emplace_back(change::create_table{found.table->definition});
  } else if (!found.exists()) {
    fail(errc::unknown_object, "{} Make the table first, with CREATE TABLE or `sixty load --create`.",
         objects.describe_missing(written));
  } else {
    found = objects.table(written, "INSERT");
  }
  name = found.name();
  bracketed_name = found.bracketed_name();
  table = found.table;
  write.table = found.table;
  const table_definition& defined = table->definition;
  columns = as_loaded(defined, context);
  if (!request.id.empty()) last_changes.emplace_back(change::record_load{defined.id, request.id});
  is_reload = request.mode == load_mode::reload;
  if (is_reload) {
    write.changes.insert(write.changes.end(),
                         {change::truncate_table{defined.id},
                          change::restart_identity{defined.id, objects.view().ids->next(true)}});
  }
  if ((request.mode == load_mode::upsert) == request.key.empty() ||
      (!request.key.empty() && !request.new_table.empty())) {
    fail(errc::bad_argument, "An upsert needs --key and a table that exists, and no other mode takes a key.");
  }
  if (request.key.empty()) return;
  for (const auto& each : request.key) {
    key.push_back(defined.position_of(sql::binder::column_named(defined, {each}, errc::unknown_column).id));
  }
  const object_id id = objects.view().ids->next(true);
  const table_definition staging{id,      temporary_schema_id,  fmt::format("#upsert{}", id),
                                 columns, defined.distribution, defined.hash_columns};
  write = {std::make_shared<table_version>(staging), {change::create_table{staging}}};
  last_changes.emplace_back(change::drop_table{id});
}

bool load_plan::gives_identities(const std::vector<std::uint32_t>& given) const {
  const auto& identity = table->definition.identity;
  return identity && std::ranges::count(given, table->definition.position_of(identity->column_id)) > 0;
}

std::string load_plan::merge_script(const table_version& staged,
                                    const std::vector<std::uint32_t>& given) const {
  const table_definition& defined = table->definition;
  std::vector<std::string> all;
  std::vector<std::string> keys;
  std::vector<std::string> matches;
  std::vector<std::string> settings;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string column = bracketed(columns[i].name);
    const bool is_given = std::ranges::count(given, i) > 0;
    const bool is_identity = defined.identity && defined.identity->column_id == columns[i].id;
    if (std::ranges::count(key, i) > 0) {
      if (!is_given && staged.rows > 0) {
        fail(errc::bad_file, "The files give no values for the key's column {}.{}", column,
             is_identity ? " Add --keep-identity." : "");
      }
      keys.push_back(column);
      // Only an equality can be a parallel join's.
      matches.push_back(fmt::format("t.{0} {1} s.{0}", column,
                                    staged.statistics[i].nulls > 0 ? "IS NOT DISTINCT FROM" : "="));
    } else if (is_given && !is_identity) {
      settings.push_back(fmt::format("{0} = s.{0}", column));
    }
    if (!is_identity || is_given) all.push_back(column);
  }
  return fmt::format(
      R"(
DECLARE @fault nvarchar(2000) = (SELECT TOP 1 CONCAT('Rows that differ have the same key: ', CONCAT_WS(', ', NULL, {keys}), '.')
                                 FROM (SELECT DISTINCT * FROM {staged}) d GROUP BY {keys} HAVING COUNT_BIG(*) > 1);
SET @fault = REPLACE(@fault, '%', '%%');
IF @fault IS NOT NULL THROW 50000, @fault, 1;
SET ROWCOUNT 0;
MERGE {table} t USING (SELECT DISTINCT * FROM {staged}) s ON {matches} {update}
WHEN NOT MATCHED THEN INSERT ({all}) VALUES ({all});)",
      fmt::arg("keys", join(keys, ", ")), fmt::arg("staged", bracketed(staged.definition.name)),
      fmt::arg("table", bracketed_name), fmt::arg("matches", join(matches, " AND ")),
      fmt::arg("update", settings.empty() ? "" : "WHEN MATCHED THEN UPDATE SET " + join(settings, ", ")),
      fmt::arg("all", join(all, ", ")));
}

}  // namespace sixty
