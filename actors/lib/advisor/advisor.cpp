#include "actors/lib/advisor/advisor.hpp"

#include <algorithm>
#include <cmath>

#include "actors/lib/advisor/view_advice.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "messages/base/words.hpp"

namespace sixty::advisor {
namespace {

constexpr std::uint64_t largest_replica = 2 * gibibyte;
constexpr std::uint64_t rows_of_a_tiny_table = 10'000;
/// Tried for a skewed table, beside those that the workload uses.
constexpr std::size_t spare_keys = 2;
/// Of all that the workload moves. A change that saves less is not worth its rebuild, unless it ends skew.
constexpr double least_share_saved = 0.01;
constexpr double least_bytes_saved = 4 * kibibyte;

std::string bracketed_name(const schema_object& object) {
  return fmt::format("{}.{}", bracketed(object.schema->name), bracketed(std::string(object.name)));
}

table_ptr redistributed(const table_version& table, distribution_kind kind,
                        std::vector<std::int32_t> key = {}) {
  auto changed = std::make_shared<table_version>(table);
  changed->definition.distribution = kind;
  changed->definition.hash_columns = std::move(key);
  return changed;
}

std::string script_for(const schema_object& object, const table_definition& advised) {
  return fmt::format(
      "ALTER TABLE {} REBUILD WITH (DISTRIBUTION = {});", bracketed_name(object),
      advised.hash_columns.empty()
          ? advised.distribution_text()
          : fmt::format("HASH({})",
                        bracketed(advised.columns[advised.position_of(advised.hash_columns[0])].name)));
}

}  // namespace

layout_advisor::layout_advisor(snapshot_ptr view, std::string database, const cluster_shape& shape,
                               std::vector<recorded_query> workload)
    : view_(std::move(view)), database_(std::move(database)), shape_(shape), workload_(std::move(workload)) {
  std::set<object_id> read;
  std::set<table_column> used;
  for (const auto& query : workload_) {
    read.insert(query.tables.begin(), query.tables.end());
    used.insert(query.grouped.begin(), query.grouped.end());
    for (const auto& [left, right] : query.joined) used.insert({left, right});
  }
  for (const auto& each : objects_of(*find_named(view_->databases, database_))) {
    if (each.table == nullptr || each.table->rows == 0 ||
        (!read.contains(each.id) && !is_skewed(*each.table))) {
      continue;
    }
    tables_.push_back(each);
    add_candidates(each, used);
  }
}

bool layout_advisor::is_skewed(const table_version& table) const {
  return !table.definition.hash_columns.empty() &&
         system_views::waste(system_views::spread(table, shape_.distributions).sample(0, 0),
                             shape_.distributions)
             .is_skewed;
}

void layout_advisor::add_candidates(const schema_object& object, const std::set<table_column>& used) {
  const table_version& table = *object.table;
  std::multimap<double, const column_definition*, std::greater<>> by_values;
  for (std::size_t i = 0; i < table.definition.columns.size(); ++i) {
    by_values.emplace(table.statistics[i].sketch.estimate(), &table.definition.columns[i]);
  }
  // A table too small to show skew would show it later, on a key with few values.
  const double enough = std::min(10.0 * shape_.distributions, 0.8 * static_cast<double>(table.rows));
  std::size_t spares = is_skewed(table) ? spare_keys : 0;
  for (const auto& [values, column] : by_values) {
    if (values < enough || column->type.is_max()) continue;
    if (used.contains({object.id, column->id}) || spares > 0) keys_.push_back({object, column});
    spares -= spares > 0 ? 1 : 0;
  }
}

std::optional<sql::binder::bound_query> layout_advisor::measuring_query() const {
  if (keys_.empty()) return std::nullopt;
  std::vector<std::string> parts;
  parts.reserve(keys_.size());
  for (const auto& [object, column, max_rows] : keys_) {
    parts.push_back(fmt::format(
        "SELECT {}, MAX(n) FROM (SELECT COUNT_BIG(*) n FROM {} GROUP BY DISTRIBUTION_OF({})) shares",
        parts.size(), bracketed_name(object), bracketed(column->name)));
  }
  const tsql::script code = tsql::parse_batch(join(parts, " UNION ALL "));
  return sql::binder::bind_statement(std::get<tsql::query_statement>(code.instructions.at(0).what),
                                     sql::binder::object_names(*view_, database_).unfiltered(), {});
}

void layout_advisor::take_measures(const batch& rows) {
  for (std::size_t r = 0; r < rows.rows; ++r) {
    std::array<value, 2> row;
    for (std::size_t i = 0; i < row.size(); ++i) rows.columns[i].read(r, row.at(i));
    keys_.at(static_cast<std::size_t>(row[0].exact)).max_rows = static_cast<std::uint64_t>(row[1].exact);
  }
}

system_views::waste layout_advisor::waste_of(const candidate_key& key) const {
  return {{.rows = key.object.table->rows, .max_rows = key.max_rows}, shape_.distributions};
}

std::vector<layout_choice> layout_advisor::choices_for(const table_version& table,
                                                       std::uint64_t most_rows) const {
  std::vector<layout_choice> choices;
  const auto add = [&](table_ptr changed, int reluctance) {
    if (changed->definition.distribution_text() != table.definition.distribution_text()) {
      choices.push_back({std::move(changed), reluctance});
    }
  };
  if (!is_skewed(table)) choices.push_back({std::make_shared<table_version>(table), 0});
  for (const auto& key : keys_) {
    if (key.object.table == &table && !waste_of(key).is_skewed) {
      add(redistributed(table, distribution_kind::hash, {key.column->id}), 1);
    }
  }
  add(redistributed(table, distribution_kind::round_robin), 2);
  // Every node reads all of a replica, which no count of bytes moved shows.
  std::uint64_t bytes = 0;
  for (const auto& each : table.segments) bytes += each->own_bytes();
  if (bytes < largest_replica && table.rows <= std::max(most_rows / 10, rows_of_a_tiny_table)) {
    add(redistributed(table, distribution_kind::replicate), 3);
  }
  return choices;
}

std::string layout_advisor::reason_for(const table_version& table, const table_definition& advised) const {
  std::string reason = is_skewed(table) ? system_views::cause_of_skew(table, shape_.distributions) + " " : "";
  if (advised.distribution == distribution_kind::round_robin) {
    return reason + "No even key would save a move.";
  }
  if (advised.distribution == distribution_kind::replicate) {
    return reason + fmt::format("With only {}, a copy on each node lets its joins move nothing.",
                                counted(table.rows, "row"));
  }
  const table_column key{advised.id, advised.hash_columns[0]};
  std::uint64_t joins = 0;
  std::uint64_t groupings = 0;
  for (const auto& query : workload_) {
    joins += std::ranges::any_of(query.joined,
                                 [&](const auto& sides) { return sides.first == key || sides.second == key; })
                 ? query.runs
                 : 0;
    groupings += query.grouped.contains(key) ? query.runs : 0;
  }
  reason += fmt::format("The key {} spreads the rows evenly",
                        advised.columns[advised.position_of(key.second)].name);
  if (joins > 0) reason += fmt::format(", and is joined on in {}", counted(joins, "recorded request"));
  if (groupings > 0) {
    reason += fmt::format(", and is grouped by in {}", counted(groupings, "recorded request"));
  }
  return reason + ".";
}

double layout_advisor::wasted_percent(const table_definition& advised) const {
  for (const auto& key : keys_) {
    if (key.object.id == advised.id && advised.hash_columns == std::vector{key.column->id}) {
      return waste_of(key).percent;
    }
  }
  return 0;
}

system_views::small_result layout_advisor::advice() const {
  std::uint64_t most_rows = 0;
  for (const auto& each : tables_) most_rows = std::max(most_rows, each.table->rows);
  choice_lists choices;
  for (const auto& each : tables_) choices[each.id] = choices_for(*each.table, most_rows);
  layout_search search(workload_, choices, shape_);
  const table_layout best = search.best();
  const double least = search.bytes_moved(best);

  // Changes help each other, so each gets a share of the whole saving, by what leaving it out would cost.
  std::map<object_id, double> worth;
  double total_worth = 0;
  for (table_layout without = best; const auto& each : tables_) {
    auto left_out = without.extract(each.id);
    total_worth += worth[each.id] =
        std::max(search.bytes_moved_with(each.id, without) - search.bytes_moved_with(each.id, best), 0.0);
    without.insert(std::move(left_out));
  }
  const double before = search.bytes_moved({});
  const double scale = total_worth > 0 ? std::max(before - least, 0.0) / total_worth : 0;

  const sql_type text = sql_type::sized(type_id::nvarchar, sql_type::max_length);
  system_views::small_result result{
      {"table", "current", "distribution", "wasted_percent", "bytes_saved", "reason", "script",
       "seconds_saved"},
      {text, text, text, sql_type::of(type_id::float_), sql_type::of(type_id::bigint), text, text,
       sql_type::of(type_id::float_)}};
  for (const auto& each : tables_) {
    const table_definition& advised = choices.at(each.id)[best.at(each.id)].table->definition;
    const std::string current = each.table->definition.distribution_text();
    const double saved = worth[each.id] * scale;
    if (advised.distribution_text() == current ||
        (!is_skewed(*each.table) && saved < std::max(least_share_saved * before, least_bytes_saved)))
      continue;
    result.rows.push_back({value::of_bytes(fmt::format("{}.{}", each.schema->name, each.name)),
                           value::of_bytes(current), value::of_bytes(advised.distribution_text()),
                           value::of_real(wasted_percent(advised)),
                           value::of_exact(std::llround(std::min(saved, 9e18))),
                           value::of_bytes(reason_for(*each.table, advised)),
                           value::of_bytes(script_for(each, advised)), value()});
  }
  std::ranges::stable_sort(result.rows, std::greater(),
                           [](const std::vector<value>& row) { return row[4].exact; });
  for (const auto& [view, runs, seconds] :
       advise_views(workload_, sql::binder::object_names(*view_, database_))) {
    const std::string reason =
        fmt::format("A materialized view of about {} would spare {} a table of {}.",
                    counted(std::llround(view.rows), "row"), counted(runs, "recorded request"),
                    counted(view.table_rows, "row"));
    result.rows.push_back({value::of_bytes(view.name), value::of_bytes("NO VIEW"),
                           value::of_bytes(view.distribution), value::of_real(0), value::of_exact(0),
                           value::of_bytes(reason), value::of_bytes(view.script), value::of_real(seconds)});
  }
  return result;
}

}  // namespace sixty::advisor
