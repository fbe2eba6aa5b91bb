#include "actors/lib/sql/binder/bind_alteration.hpp"

#include <algorithm>

#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/schema/view_coverage.hpp"
#include "actors/lib/sql/binder/bind_switch.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/binder/masks.hpp"
#include "actors/lib/sql/binder/partition_lists.hpp"
#include "actors/lib/sql/binder/table_extensions.hpp"
#include "actors/lib/sql/binder/table_row.hpp"
#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/to_text.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;
namespace alteration = tsql::alteration;

void check_code_page(bound_query& rewrite, std::size_t position) {
  op::compute checked;
  column_id& id = rewrite.select.outputs[position].id;
  id = rewrite.types.column_for(with_code_page_check(rewrite.types.reference(id)), checked);
  rewrite.select.root = with_computed(rewrite.select.root, std::move(checked));
}

/// Each overload changes `altered`, and gives what that takes.
struct alterer {
  const tsql::alter_table_statement& statement;
  const binding& context;
  std::uint64_t delta_limit;
  const table_version& table;
  table_definition altered = table.definition;
  change_list changes;

  bound_definition as_altered() {
    mark_extensions(altered, table.definition, {}, statement.table.where, context.objects);
    changes.emplace_back(change::alter_table{altered});
    return {changes};
  }

  bound_definition as_rewritten() {
    return rewrite_segments(table, table.segments, altered, as_altered().changes, false,
                            context.statement.session.options.spelling());
  }

  std::optional<std::uint32_t> number_of(const std::optional<tsql::expression>& partition) const {
    return partition ? std::optional(partition_number(altered, *partition, context)) : std::nullopt;
  }

  void drop_statistics_on(std::int32_t id) {
    for (const auto& [key, each] : table.histograms) {
      const auto is_dropped = [&name = each->name](const change::any& earlier) {
        return std::holds_alternative<change::drop_statistics>(earlier) &&
               std::get<change::drop_statistics>(earlier).name == name;
      };
      if (std::ranges::count(each->columns, id, &statistics_column::column_id) > 0 &&
          std::ranges::none_of(changes, is_dropped)) {
        context.objects.beyond_synapse(statement.table.where,
                                       "dropping or retyping a column before its statistics");
        changes.emplace_back(change::drop_statistics{altered.id, each->name});
      }
    }
  }

  bound_definition operator()(const tsql::table_elements& added) {
    add_elements(altered, added, statement.table, context);

    for (std::size_t i = table.definition.columns.size(); const auto& written : added.columns) {
      column_definition& column = altered.columns[i++];
      if (written.fallback && (!column.nullable || written.fallback->with_values)) {
        if (const value initial = evaluate(default_of(column, context)); !initial.null) {
          column.initial = values::to_text(initial, column.type);
        }
      }
      if (!column.nullable && !column.initial && !written.identity && table.rows > 0) {
        fail_at(written.name.where, errc::column_needs_default,
                "The table has rows, so the new column '{}' has to allow NULL or have a DEFAULT.",
                column.name);
      }
    }
    return altered.identity && !table.definition.identity ? as_rewritten() : as_altered();
  }

  void drop_constraint(const tsql::identifier& name, bool if_exists) {
    const auto column = std::ranges::find_if(
        altered.columns, [&](const auto& each) { return same_name(each.default_name, name.text); });
    if (column != altered.columns.end()) {
      column->default_name = column->default_text = "";
    } else if (altered.indexes.erase(name_key(name.text)) == 0 && !if_exists) {
      fail_at(name.where, errc::unknown_constraint,
              "The table has no constraint '{}'. To drop a column, write DROP COLUMN.", name.text);
    }
  }

  void drop_column(const tsql::identifier& name) {
    const std::int32_t id = column_named(altered, name, errc::no_column_to_alter).id;
    const auto refuse = [&](const std::string& cause) {
      fail_at(name.where, errc::column_in_use, "Cannot drop the column '{}', because {}.", name.text, cause);
    };
    if (altered.columns.size() == 1) {
      fail_at(name.where, errc::only_column, "Cannot drop the column '{}', because it is the only one.",
              name.text);
    }
    if (std::ranges::count(altered.hash_columns, id) > 0) {
      refuse("the table is hashed on it. First use ALTER TABLE ... REBUILD WITH (DISTRIBUTION = ...)");
    }
    if (altered.partitions && altered.partitions->column_id == id) refuse("the table is partitioned on it");
    if (std::ranges::count(altered.order, id, &index_key::column_id) > 0) {
      refuse("the table is ordered by it");
    }
    for (const auto& [key, index] : altered.indexes) {
      if (std::ranges::count(index.key, id, &index_key::column_id) > 0) {
        refuse(fmt::format("'{}' has it. Drop that first", index.name));
      }
    }
    if (altered.identity && altered.identity->column_id == id) {
      altered.identity.reset();
      changes.emplace_back(change::restart_identity{altered.id, context.objects.view().ids->next(true)});
    }
    if (!altered.columns[altered.position_of(id)].default_text.empty()) {
      context.objects.beyond_synapse(name.where, "dropping a column before its DEFAULT");
    }
    drop_statistics_on(id);
    std::erase_if(altered.masks, [&](const column_mask& each) { return each.column_id == id; });
    altered.last_column_id = altered.next_column_id() - 1;
    std::erase_if(altered.columns, [&](const auto& each) { return each.id == id; });
  }

  bound_definition operator()(const alteration::drop_elements& drop) {
    for (const auto& name : drop.constraints) drop_constraint(name, drop.if_exists);
    for (const auto& name : drop.columns) {
      if (!drop.if_exists || !attempt([&] { column_named(altered, name, errc::unknown_column); })) {
        drop_column(name);
      }
    }
    return as_altered();
  }

  void set_mask(const column_definition& column, const std::optional<tsql::identifier>& function) {
    const tsql::position where = statement.table.where;
    context.objects.require("ALTER ANY MASK", schema::guarded{context.objects.find(statement.table).database},
                            where);
    if (std::erase_if(altered.masks, [&](const column_mask& each) { return each.column_id == column.id; }) ==
            0 &&
        !function) {
      fail_at(where, errc::no_mask, "The column '{}' has no mask.", column.name);
    }
    if (!function) return;
    altered.masks.push_back({column.id, checked_mask(*function, column.type)});
    for (const object_rule* view : schema::views_over({altered.id}, context.objects.view())) {
      if (std::ranges::count(std::ranges::find(view->uses, altered.id, &bound_use::id)->columns,
                             column.name) > 0)
        context.objects.beyond_synapse(where, "a mask on a column of a materialized view");
    }
  }

  bound_definition operator()(const alteration::set_mask& change) {
    set_mask(column_named(altered, change.column, errc::no_column_to_alter), change.function);
    return as_altered();
  }

  /// With the clustered index go all the others.
  bound_definition operator()(const alteration::disable_index& /*disable*/) {
    altered.is_disabled = altered.storage != storage_kind::heap;
    for (auto& [key, index] : altered.indexes) index.is_disabled = true;
    return as_altered();
  }

  bound_definition operator()(const tsql::column_declaration& written) {
    const std::size_t position =
        altered.position_of(column_named(altered, written.name, errc::no_column_to_alter).id);
    column_definition& column = altered.columns[position];
    const sql_type from = column.type;
    const column_definition wanted = bind_column(written, statement.table, context.objects);
    const bool is_identity = altered.identity && altered.identity->column_id == column.id;
    column.type = wanted.type;
    column.collation_name = wanted.collation_name;
    column.nullable = wanted.nullable && !is_identity;
    if (from != column.type && ((altered.partitions && altered.partitions->column_id == column.id) ||
                                (is_identity && !column.type.is_integer()))) {
      fail_at(written.name.where, errc::column_in_use,
              "Cannot change the type of '{}', because it is the {} column.", column.name,
              is_identity ? "identity" : "partition");
    }
    if (written.mask) set_mask(column, written.mask);
    // SQL Server would drop the mask, and say nothing.
    if (const std::string* mask = altered.mask_of(column.id))
      checked_mask({*mask, written.name.where}, column.type);
    default_of(column, context);  // It has to convert to the new type.
    const bool keeps_bytes =
        from == column.type || (from.held_as() == layout::bytes && !column.type.is_padded() &&
                                values::keeps_every_value(from, column.type));
    const bool is_checked = from.is_national() && column.type.is_text() && !column.type.is_national() &&
                            context.objects.is_strict();
    if (keeps_bytes && !is_checked && (column.nullable || table.statistics[position].nulls == 0)) {
      return as_altered();
    }
    column.initial.reset();
    drop_statistics_on(column.id);
    bound_definition made = as_rewritten();
    if (is_checked && made.rewrite) check_code_page(*made.rewrite, position);
    return made;
  }

  bound_definition operator()(const alteration::create_index& index) {
    if (index.replaces && altered.indexes.erase(name_key(index.name.text)) == 0) {
      fail_at(index.name.where, errc::no_index_to_replace,
              "The table has no nonclustered index '{}' to replace. Leave out DROP_EXISTING.",
              index.name.text);
    }
    add_index(altered, {index.name.text, bind_key(index.key, altered)}, index.name.where);
    return as_altered();
  }

  bound_definition operator()(const alteration::rebuild& rebuild) {
    const tsql::table_options& options = rebuild.options;
    const auto partition = number_of(rebuild.partition);
    const bool changes_layout = options.storage || options.distribution || options.partitions;
    if (partition && changes_layout) {
      fail_at(statement.table.where, errc::bad_table_option,
              "One partition's REBUILD can change only its DATA_COMPRESSION.");
    }
    if (!rebuild.index_name.empty() && altered.storage != storage_kind::heap && !rebuild.may_replace_index) {
      fail_at(statement.table.where,
              same_name(rebuild.index_name, altered.clustered_index_name()) ? errc::index_exists
                                                                            : errc::second_clustered_index,
              "The table has a clustered index. To replace it, add WITH (DROP_EXISTING = ON).");
    }
    if (options.distribution) {
      context.objects.beyond_synapse(options.distribution->where, "changing a table's DISTRIBUTION");
    }
    apply_options(altered, options, context);
    altered.is_archive = common_compression(table.definition, rebuild, context).value_or(altered.is_archive);
    if (options.storage) altered.clustered_name = rebuild.index_name;
    bool enables = std::exchange(altered.is_disabled, false);
    for (auto& [key, index] : altered.indexes)
      enables |= !statement.index && std::exchange(index.is_disabled, false);
    if (partition && enables)
      fail_at(statement.table.where, errc::index_disabled,
              "The table has a disabled index, so all of its partitions have to be rebuilt.");
    if (changes_layout || enables || (!partition && altered.is_archive != table.definition.is_archive))
      as_altered();
    return rewrite_segments(table, partition ? parts_in(table, {*partition}) : table.segments, altered,
                            changes);
  }

  bound_definition operator()(const alteration::reorganize& reorganize) const {
    table_version part(table.definition);
    segment_list segments = table.segments;
    // A shared segment is tidied whole, since taking one partition out of it would only make more files.
    if (const auto only = number_of(reorganize.partition)) {
      std::erase_if(segments, [&](const segment_ptr& each) { return !each->has_partition(*only, *only); });
    }
    schema::set_segments(part, std::move(segments));
    const tidiness wanted = reorganize.compresses_all ? tidiness::compress_all : tidiness::reorganize;
    return tidy_segments(part, segments_to_tidy(part, wanted, delta_limit), wanted, delta_limit);
  }

  bound_definition operator()(const alteration::change_range& range) {
    const auto [position, exists, text] = place_boundary(altered, range.boundary, context);
    if (exists == range.splits) {
      fail_at(range.boundary.where, exists ? errc::boundary_exists : errc::unknown_boundary,
              "{} is {} of the table's boundaries.", text, exists ? "already one" : "not one");
    }
    auto& boundaries = altered.partitions->boundaries;
    const auto place = boundaries.begin() + static_cast<std::ptrdiff_t>(position);
    range.splits ? boundaries.insert(place, text) : boundaries.erase(place);
    const auto below = static_cast<std::uint32_t>(position + 1);
    const segment_list split = range.splits ? parts_in(table, {below}) : segment_list();
    if (altered.storage == storage_kind::columnstore && !split.empty()) {
      context.objects.beyond_synapse(range.boundary.where,
                                     "SPLIT of a columnstore's partition that has rows");
    }
    return rewrite_segments(table, split, altered,
                            {change::alter_table{altered, below + 1, range.splits ? 1 : -1}}, false);
  }

  bound_definition operator()(const alteration::switch_rows& written) const {
    return bind_switch(table, written, context);
  }

  bound_definition operator()(const alteration::truncate& truncate) {
    if (truncate.partitions.empty()) {
      return {{change::truncate_table{altered.id},
               change::restart_identity{altered.id, context.objects.view().ids->next(true)}}};
    }
    changes.emplace_back(
        removal_of(table, parts_in(table, listed_partitions(altered, truncate.partitions, context))));
    return as_altered();
  }
};

}  // namespace

found_table altered_table(const tsql::alter_table_statement& written, const object_names& objects) {
  const bool truncates = std::holds_alternative<alteration::truncate>(written.action);
  if (const found_table found = objects.find(written.table); found.exists()) {
    objects.require("ALTER", found, written.table.where);
    found.refuse_if_external(written.table.where);
    if (found.table) return found;
    fail_at(written.table.where, truncates ? errc::cannot_truncate_kind : errc::wrong_object_kind,
            "'{}' is a {}, and a table is needed here.", found.name(), found.kind());
  }
  const auto* rebuild = std::get_if<alteration::rebuild>(&written.action);
  const bool is_of_index = written.index || (rebuild != nullptr && !rebuild->index_name.empty()) ||
                           std::holds_alternative<alteration::create_index>(written.action);
  errc number = is_of_index ? errc::nothing_to_index : errc::nothing_to_alter;
  if (truncates) number = errc::nothing_to_truncate;
  fail_at(written.table.where, number, "{}", objects.describe_missing(written.table));
}

bound_definition bind_alteration(const tsql::alter_table_statement& written, const binding& context,
                                 std::uint64_t delta_limit) {
  const table_ptr table = altered_table(written, context.objects).table;
  if (std::holds_alternative<alteration::switch_rows>(written.action)) {
    context.objects.require_all_values(context.objects.table(written.table, "SELECT"), written.table.where);
    const found_table target = context.objects.find(std::get<alteration::switch_rows>(written.action).target);
    if (!schema::views_over({table->definition.id, target.exists() ? target.id() : 0}, context.objects.view())
             .empty())
      context.objects.beyond_synapse(written.table.where,
                                     "SWITCH of a table whose materialized view is enabled");
  }
  if (const auto& index = written.index) {
    // It stores nothing, so there is nothing to compress or to tidy.
    if (const index_definition* own = find_named(table->definition.indexes, index->text)) {
      const bool disables = std::holds_alternative<alteration::disable_index>(written.action);
      if (own->is_disabled == disables || std::holds_alternative<alteration::reorganize>(written.action))
        return {};
      table_definition altered = table->definition;
      altered.indexes.at(name_key(index->text)).is_disabled = disables;
      return {{change::alter_table{std::move(altered)}}};
    }
    if (!same_name(index->text, table->definition.clustered_index_name())) {
      fail_at(index->where, errc::unknown_index,
              "The table has no index '{}'. ALL stands for whichever it has.", index->text);
    }
  }
  return std::visit(alterer{written, context, delta_limit, *table}, written.action);
}

}  // namespace sixty::sql::binder
