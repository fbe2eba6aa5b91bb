#include "actors/lib/sql/optimizer/estimates.hpp"

#include <algorithm>
#include <cmath>

#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/simplify_conditions.hpp"
#include "actors/lib/values/hash.hpp"

namespace sixty::sql::optimizer {
namespace {

constexpr double unknown_text_width = 24;

/// Whether it takes a part of a date, and calls nothing that could be slow.
bool takes_date_part(const scalar& expression, bool& found) {
  constexpr std::array parts{"YEAR", "MONTH", "DAY", "DATEPART", "DATENAME", "DATETRUNC", "EOMONTH"};
  if (expression.is_call(operation::routine) || expression.is_call(operation::new_guid)) return false;
  if (expression.is_call(operation::builtin)) {
    found = true;
    if (std::ranges::count(parts, expression.function) == 0) return false;
  }
  return std::ranges::all_of(expression.operands,
                             [&](const scalar& operand) { return takes_date_part(operand, found); });
}

/// Each once, inputs first.
void list_nodes(const relation& node, std::set<const relation*>& seen, std::vector<const relation*>& nodes) {
  if (!seen.insert(&node).second) return;
  for (const auto& input : node.inputs) list_nodes(*input, seen, nodes);
  nodes.push_back(&node);
}

const named_statistics* histogram_of(const table_version& table, std::size_t position) {
  const named_statistics* found = nullptr;
  for (const auto& [key, each] : table.histograms) {
    if (each->columns[0].column_id == table.definition.columns[position].id && each->rows > 0 &&
        each->filter.empty())
      found = each.get();
  }
  return found;
}

}  // namespace

estimates::estimates(const bound_select& select, const column_types& types) : types_(types) {
  for (const auto& output : select.outputs) carried_.insert(output.id);
  for (const auto& key : select.arrangement.order) carried_.insert(key.column);
  std::set<const relation*> seen;
  std::vector<const relation*> nodes;
  list_nodes(*select.root, seen, nodes);
  for (const relation* node : nodes) {
    const bool tests_scan = node->as<op::filter>() != nullptr && node->inputs[0]->as<op::scan>() != nullptr;
    (tests_scan ? used_ : carried_).merge(columns_used_by(*node));
    if (!node->columns.empty()) last_surveyed_ = std::max(last_surveyed_, *node->columns.rbegin());
  }
  used_.insert(carried_.begin(), carried_.end());
  for (const relation* node : nodes) {
    if (const auto* scan = node->as<op::scan>()) add_facts(*scan);
    const auto* shared = node->as<op::shared>();
    for (std::size_t i = 0; shared != nullptr && i < shared->columns.size(); ++i) {
      const auto source = facts_.find(shared->sources[i]);
      if (source != facts_.end()) facts_[shared->columns[i]] = source->second;
    }
  }
}

// Files can change at any time, so nothing here may be relied on.
void estimates::add_measured_facts(const op::scan& scan, std::size_t position) {
  static const column_statistics unknown{.text_traits = text_trait::any};
  const named_statistics* measured = histogram_of(*scan.table, position);
  if (measured == nullptr) return;
  const double rows = std::max(static_cast<double>(scan.table->rows), 1.0);
  const sql_type type = types_[scan.columns[position]];
  const double nulls = measured->steps.at(0).is_null ? static_cast<double>(measured->steps[0].equal_rows) : 0;
  column_facts& facts = facts_[scan.columns[position]] = {
      std::clamp(static_cast<double>(measured->columns[0].distinct_values), 1.0, rows),
      nulls / static_cast<double>(measured->rows),
      type.held_as() == layout::bytes ? unknown_text_width : static_cast<double>(width_of(type.held_as()))};
  facts.type = type;
  facts.rows = rows;
  facts.stored = &unknown;
  facts.histogram = measured;
}

void estimates::add_facts(const op::scan& scan) {
  const double rows = std::max(static_cast<double>(scan.table->rows), 1.0);
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    if (!used_.contains(scan.columns[i])) continue;
    if (scan.table->definition.external) {
      add_measured_facts(scan, i);
      continue;
    }
    const column_statistics& stored = scan.table->statistics[i];
    column_facts& facts = facts_[scan.columns[i]] = {std::clamp(stored.sketch.estimate(), 1.0, rows),
                                                     std::min(static_cast<double>(stored.nulls) / rows, 1.0),
                                                     static_cast<double>(stored.bytes) / rows};
    facts.type = types_[scan.columns[i]];
    facts.rows = rows;
    facts.stored = &stored;
    facts.histogram = histogram_of(*scan.table, i);
    if (stored.least.empty()) continue;
    auto& [least, greatest] = facts.bounds.emplace(value::of_exact(0), value::of_exact(0));
    load_value(facts.type.held_as(), stored.least.data(), 0, least);
    load_value(facts.type.held_as(), stored.greatest.data(), 0, greatest);
    if (facts.type.is_float()) continue;
    const double range = static_cast<double>(greatest.exact) - static_cast<double>(least.exact) + 1;
    // The sketch is within about 7%, so a count that comes that near the range is most likely a run of keys.
    if (facts.distinct > 0.85 * range) facts.distinct = std::clamp(range, 1.0, rows);
  }
}

const estimates::column_facts* estimates::facts_of(const scalar& expression) const {
  const auto id = hashed_column(expression);
  const auto found = id ? facts_.find(*id) : facts_.end();
  return found == facts_.end() ? nullptr : &found->second;
}

std::vector<value> estimates::sample_of(const scalar& expression) const {
  constexpr int samples = 64;
  constexpr double least_rows = 10'000;
  constexpr double golden_step = 0.6180339887;
  constexpr std::size_t largest_expression = 32;
  bool has_part = false;
  if (expression.size > largest_expression || !takes_date_part(expression, has_part) || !has_part) return {};
  const column_set columns = columns_of(expression);
  const column_facts* facts = columns.size() == 1 ? facts_of(types_.reference(*columns.begin())) : nullptr;
  if (facts == nullptr || !facts->bounds || facts->rows < least_rows || !facts->type.is_temporal() ||
      facts->type.id == type_id::datetimeoffset) {
    return {};
  }
  const int128 least = facts->bounds->first.exact;
  const auto range = static_cast<double>(facts->bounds->second.exact - least);
  std::vector<value> results;
  for (int i = 0; i < samples; ++i) {
    const value date = value::of_exact(least + static_cast<int128>(std::fmod(i * golden_step, 1) * range));
    scalar result = folded(with_columns_replaced(
        expression, [&](const scalar& column) { return make_constant(date, column.type); }));
    if (!result.is_constant()) return {};
    results.push_back(std::move(result.constant));
  }
  return results;
}

std::uint8_t estimates::text_traits(const scalar& expression) const {
  const column_facts* facts = expression.is_column() ? facts_of(expression) : nullptr;
  return facts != nullptr && facts->type.is_text() && facts->type == expression.type
             ? facts->stored->text_traits
             : text_trait::any;
}

estimates::heavy_value estimates::heaviest(const scalar& expression) const {
  const column_facts* facts = facts_of(expression);
  if (facts == nullptr) return {};
  const double share = std::min(static_cast<double>(facts->stored->commonest_rows) / facts->rows, 1.0);
  if (share <= facts->null_share) return {values::null_hash, facts->null_share};
  return {values::hash_value(facts->stored->commonest_value(facts->type.held_as()), facts->type), share};
}

double estimates::row_width(const relation& rows) const {
  double width = 1;
  for (const column_id id : rows.columns) {
    if (id <= last_surveyed_ && !carried_.contains(id)) continue;
    const auto facts = facts_.find(id);
    const layout held = types_[id].held_as();
    width += facts != facts_.end()   ? facts->second.width
             : held == layout::bytes ? unknown_text_width
                                     : static_cast<double>(width_of(held));
  }
  return width;
}

}  // namespace sixty::sql::optimizer
