// Statements that measure a table, or show what is known of it.
#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/system_views/show_statistics.hpp"
#include "actors/lib/system_views/space_used.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/histogram_builder.hpp"

namespace sixty {
namespace {

/// UPDATE STATISTICS with no name is a statement for each of the table's.
preparation prepare_each_measure(const tsql::measure_statement& written, const table_version& table) {
  tsql::script each_one;
  for (const auto& [key, each] : table.histograms) {
    if (written.name) break;
    const tsql::identifier name{each->name, written.table.where};
    each_one.instructions.push_back({tsql::measure_statement{written.table, name}, written.table.where});
  }
  return {[each_one](statement_scope& scope) {
    scope.job.push(each_one);
    return next::done();
  }};
}

}  // namespace

preparation prepare(const tsql::measure_statement& written, const preparing& given) {
  const sql::binder::binding& context = given.context;
  const sql::binder::found_table found = context.objects.table(written.table, "ALTER");
  auto wanted = sql::binder::bind_measure(written, *found.table);
  if (!wanted) return prepare_each_measure(written, *found.table);
  if (given.is_check()) return {.changes = wanted->is_new ? change_list{*wanted} : change_list()};
  const lock_set locks = schema::locks_for({*wanted});
  wanted->measured.updated = context.statement.session.now;
  // It takes no SELECT, unless it has a filter, which could read anything.
  const sql::binder::object_names unguarded =
      sql::binder::object_names(context.objects.view(), found.database->name).unfiltered();
  const sql::binder::object_names& objects = wanted->measured.filter.empty() ? unguarded : context.objects;
  const auto builder = std::make_shared<histogram_builder>(std::move(*wanted));
  const tsql::script counting = tsql::parse_batch(builder->query_for(found));
  const query_handle query = pending(sql::binder::bind_statement(
      std::get<tsql::query_statement>(counting.instructions.at(0).what), objects,
      {.now = context.statement.session.now, .with_files = context.statement.session.with_files}));
  const auto take = [builder](const batch& rows) { builder->add(rows); };
  const auto commit = [builder](statement_scope& /*scope*/, const statement_outcome& /*outcome*/) {
    return next::commit{{{builder->made()}}};
  };
  return {[=](statement_scope& /*scope*/) { return next::run_query{query, take, commit}; }, locks, query};
}

preparation prepare(const tsql::show_statistics_statement& written, const preparing& given) {
  const sql::binder::found_table found = given.context.objects.table(written.table, "SELECT");
  given.context.objects.require_all_values(found, written.table.where);
  const table_ptr& table = found.table;
  const named_statistics& shown =
      sql::binder::statistics_named(*table, written.name, errc::unknown_statistics);
  std::vector<system_views::small_result> results;
  if (given.is_check()) return {};  // Those that the script makes have no counts.
  if (written.header) results.push_back(system_views::statistics_header(*table, shown));
  if (written.densities) results.push_back(system_views::density_vector(*table, shown));
  if (written.histogram) results.push_back(system_views::histogram(*table, shown));
  return answering(std::move(results));
}

preparation prepare(const tsql::space_used_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const cluster_shape shape = given.session.settings.shape;
  if (!written.table)
    return answering({system_views::space_used(objects.visible_part_of(objects.current_database()), shape)});
  const table_ptr table = objects.measured_table(*written.table);
  return answering({written.by_partition ? system_views::partition_statistics(*table, shape)
                                         : system_views::space_used(*table, shape)});
}

}  // namespace sixty
