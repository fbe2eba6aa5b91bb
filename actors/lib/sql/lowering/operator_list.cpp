#include "actors/lib/sql/lowering/operator_list.hpp"

#include <algorithm>
#include <numeric>

namespace sixty::sql::lowering {
namespace {

physical::positions all_positions(const fragment& rows) {
  physical::positions all(rows.columns.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

std::uint32_t operator_list::add(operator_plan plan, physical::positions inputs, const column_list& columns,
                                 std::string name) {
  physical::node& added = step_.work.operators.emplace_back(std::move(plan), std::move(inputs));
  added.types.reserve(columns.size());
  for (const column_id id : columns) added.types.push_back(types[id]);
  step_.operator_names.push_back(std::move(name));
  return step_.work.operators.size() - 1;
}

void operator_list::put_on(fragment& rows, operator_plan plan, column_list columns, std::string name) {
  rows.top = add(std::move(plan), {rows.top}, columns, std::move(name));
  rows.columns = std::move(columns);
}

void operator_list::project(fragment& rows, const std::vector<std::pair<column_id, scalar>>& columns) {
  physical::project plan;
  column_list ids;
  column_set constants;
  std::map<column_id, std::set<filter_target>> targets;
  for (const auto& [id, expression] : columns) {
    plan.columns.push_back(rows.by_position(expression));
    ids.push_back(id);
    if (expression.is_constant() || (expression.is_column() && rows.constants.contains(expression.column))) {
      constants.insert(id);
    }
    if (const auto found = rows.targets.find(expression.column);
        expression.is_column() && found != rows.targets.end()) {
      targets[id] = found->second;
    }
  }
  for (auto& alike : rows.divided.keys) {
    column_set renamed;
    for (const auto& [id, expression] : columns) {
      const auto source = rows.divided.is_by_distribution || expression.is_column()
                              ? hashed_column(expression)
                              : std::nullopt;
      if (source && alike.contains(*source)) renamed.insert(id);
    }
    alike = std::move(renamed);
  }
  rows.constants = std::move(constants);
  rows.targets = std::move(targets);
  rows.will_compute(plan.columns);
  const bool only_passes_on = std::ranges::all_of(plan.columns, &scalar::is_column);
  if (only_passes_on && std::ranges::equal(plan.columns, all_positions(rows), {}, &scalar::column)) {
    rows.columns = std::move(ids);
  } else {
    put_on(rows, std::move(plan), std::move(ids), only_passes_on ? "Choose columns" : "Compute");
  }
}

void operator_list::keep(fragment& rows, const column_list& columns) {
  if (columns == rows.columns) return;
  std::vector<std::pair<column_id, scalar>> kept;
  kept.reserve(columns.size());
  for (const column_id id : columns) kept.emplace_back(id, types.reference(id));
  project(rows, kept);
}

column_list operator_list::compute(fragment& rows, std::vector<scalar> expressions) {
  op::compute added;
  column_list ids;
  ids.reserve(expressions.size());
  for (auto& each : expressions) {
    each.is_outer = false;
    ids.push_back(types.column_for(std::move(each), added));
  }
  if (added.columns.empty()) return ids;
  for (const column_id id : rows.columns) added.columns.emplace_back(id, types.reference(id));
  project(rows, added.columns);
  return ids;
}

void operator_list::set_reading(fragment& rows, physical::reading reads) {
  for (const std::uint32_t leaf : std::exchange(rows.leaves, {})) {
    if (auto* scan = std::get_if<physical::scan>(&at(leaf).what)) {
      scan->reads = reads;
    } else {
      std::get<physical::stored>(at(leaf).what).reads = reads;
    }
  }
}

void operator_list::settle(fragment& rows) {
  const division before = std::exchange(rows.divided, {division::kind::settled});
  if (before.what == division::kind::settled) return;
  if (before.what == division::kind::open && !before.needs_partitions) {
    return set_reading(rows, physical::reading::morsels);
  }
  set_reading(rows, physical::reading::partition);
  put_on(rows, physical::each_partition{before.partitions}, rows.columns,
         before.partitions == 1      ? "On one worker"
         : before.is_by_distribution ? "For each distribution"
                                     : "For each partition");
  rows.set_scans_apart();
}

void operator_list::read_whole(fragment& rows) {
  set_reading(rows, physical::reading::whole);
  rows.divided = {division::kind::single};
}

std::uint32_t operator_list::store(fragment& rows, const column_list& keys, std::uint32_t partitions) {
  settle(rows);
  rows.set_scans_apart();
  return add(physical::exchange{rows.positions_of(keys), partitions}, {rows.top}, rows.columns,
             keys.empty() ? "Keep rows" : "Partition rows");
}

fragment operator_list::read_stored(std::uint32_t exchange, physical::positions positions,
                                    column_list columns) {
  const std::uint32_t top =
      add(physical::stored{.columns = std::move(positions)}, {exchange}, columns, "Read kept rows");
  return {.top = top, .columns = std::move(columns), .leaves = {top}};
}

void operator_list::gather(fragment& rows, std::vector<merge_key> order) {
  if (rows.divided.what == division::kind::single) return;
  const std::uint32_t exchange = store(rows);
  const char* name = order.empty() ? "Read kept rows" : "Merge";
  rows.top = add(physical::stored{physical::reading::whole, all_positions(rows), std::move(order)},
                 {exchange}, rows.columns, name);
  rows.divided = {division::kind::single};
}

void operator_list::repartition(fragment& rows, const column_list& keys, std::uint32_t partitions) {
  const fragment read = read_stored(store(rows, keys, partitions), all_positions(rows), rows.columns);
  rows.top = read.top;
  rows.leaves = read.leaves;
  rows.divided = {.partitions = partitions};
  for (const column_id key : keys) rows.divided.keys.push_back({key});
}

scalar operator_list::groupable(column_id id) const {
  constexpr std::uint8_t both_cases = text_trait::lower_case | text_trait::upper_case;
  scalar column = types.reference(id);
  const collation rules = column.type.rules;
  const std::uint8_t traits = facts_.text_traits(column);
  const bool tells_case = rules.tells(collation::letter_case) || rules.tells(collation::code_points);
  const bool has_one_spelling = column.type.is_text() && (traits & text_trait::beyond_ascii) == 0 &&
                                (column.type.is_padded() || (traits & text_trait::trailing_blank) == 0) &&
                                ((traits & both_cases) != both_cases || tells_case);
  return has_one_spelling ? column : make_comparable(std::move(column));
}

double operator_list::stored_values_of(column_id id) const {
  const auto* stored = facts_.facts_of(types.reference(id));
  return stored != nullptr ? stored->distinct : 0;
}

std::vector<sort_key> operator_list::comparable(fragment& rows, const std::vector<sort_key>& order) {
  std::vector<sort_key> keys;
  std::vector<scalar> compared;
  for (const auto& key : order) {
    if (rows.constants.contains(key.column)) continue;
    keys.push_back(key);
    compared.push_back(make_comparable(types.reference(key.column)));
  }
  const column_list ids = compute(rows, std::move(compared));
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i].column = ids[i];
  return keys;
}

std::vector<merge_key> by_position(const fragment& rows, const std::vector<sort_key>& order) {
  std::vector<merge_key> keys;
  keys.reserve(order.size());
  for (const auto& [id, descending] : order) keys.push_back({rows.position_of(id), descending});
  return keys;
}

std::uint32_t partitions_for(double rows) {
  constexpr double rows_in_each = 16'384;
  return std::bit_ceil(static_cast<std::uint32_t>(std::clamp(rows / rows_in_each, 8.0, 128.0)));
}

column_list columns_among(const fragment& rows, const column_set& wanted) {
  column_list found;
  std::ranges::copy_if(rows.columns, std::back_inserter(found),
                       [&](column_id id) { return wanted.contains(id); });
  return found;
}

}  // namespace sixty::sql::lowering
