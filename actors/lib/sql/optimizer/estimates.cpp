#include "actors/lib/sql/optimizer/estimates.hpp"

#include <algorithm>

#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/column_test.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

constexpr double unknown_selectivity = 0.3;
constexpr double like_selectivity = 0.1;
constexpr double unknown_text_width = 24;
/// A range past the bounds is never taken to be empty, since a plan for no rows can be ruinous for a few.
constexpr double least_range_selectivity = 0.001;

double magnitude(const value& number) { return static_cast<double>(number.exact) + number.real; }

}  // namespace

estimates::estimates(const bound_select& select, const column_types& types) : types_(types) {
  for (const auto& output : select.outputs) used_.insert(output.id);
  for (const auto& key : select.arrangement.order) used_.insert(key.column);
  survey(*select.root);
}

void estimates::survey(const relation& node) {
  for (const auto& input : node.inputs) survey(*input);
  if (const auto* scan = node.as<op::scan>()) add_facts(*scan);
  if (const auto* compute = node.as<op::compute>()) {
    for (const auto& [id, expression] : compute->columns) {
      if (!is_volatile(expression)) {
        computed_values_[id] = distinct_values(expression, std::numeric_limits<float>::max());
      }
    }
  }
  used_.merge(columns_used_by(node));
}

void estimates::add_facts(const op::scan& scan) {
  const double rows = std::max(static_cast<double>(scan.table->rows), 1.0);
  for (std::size_t i = 0; i < scan.columns.size(); ++i) {
    const column_statistics& stored = scan.table->statistics[i];
    column_facts& facts = facts_[scan.columns[i]] = {std::clamp(stored.sketch.estimate(), 1.0, rows),
                                                     static_cast<double>(stored.nulls) / rows,
                                                     static_cast<double>(stored.bytes) / rows};
    facts.type = types_[scan.columns[i]];
    facts.rows = rows;
    facts.stored = &stored;
    for (const auto& [key, each] : scan.table->histograms) {
      if (each->columns[0].column_id == scan.table->definition.columns[i].id && each->rows > 0 &&
          each->filter.empty()) {
        facts.histogram = each.get();
      }
    }
    if (stored.least.empty()) continue;
    value least;
    value greatest;
    load_value(types_[scan.columns[i]].held_as(), stored.least.data(), 0, least);
    load_value(types_[scan.columns[i]].held_as(), stored.greatest.data(), 0, greatest);
    facts.bounds = {magnitude(least), magnitude(greatest)};
  }
}

const estimates::column_facts* estimates::facts_of(const scalar& expression) const {
  const auto id = hashed_column(expression);
  const auto found = id ? facts_.find(*id) : facts_.end();
  return found == facts_.end() ? nullptr : &found->second;
}

std::optional<double> estimates::greatest_size(const scalar& expression) const {
  const column_facts* facts = facts_of(expression);
  if (facts == nullptr || !facts->bounds || facts->type.scale != expression.type.scale) return std::nullopt;
  return std::max(std::abs(facts->bounds->first), std::abs(facts->bounds->second));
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

double estimates::distinct_values(const scalar& expression, double rows) const {
  double distinct = 1;
  for (const column_id id : columns_of(expression)) {
    distinct *= facts_.contains(id)             ? facts_.at(id).distinct
                : computed_values_.contains(id) ? computed_values_.at(id)
                                                : rows;
  }
  if (expression.is_call(operation::modulo) && expression.type.is_integer() &&
      expression.operands[1].is_constant()) {
    distinct = std::min(distinct, std::abs(static_cast<double>(expression.operands[1].constant.exact)));
  }
  return std::clamp(distinct, 1.0, std::max(rows, 1.0));
}

double estimates::groups(const std::vector<column_id>& keys, double rows) const {
  double count = 1;
  for (const column_id key : keys) {
    count = std::min(count * distinct_values(types_.reference(key), rows), std::max(rows, 1.0));
  }
  return count;
}

double estimates::row_width(const relation& rows) const {
  double width = 1;
  for (const column_id id : rows.columns) {
    if (facts_.contains(id)) {
      width += used_.contains(id) ? facts_.at(id).width : 0;
    } else {
      width += types_[id].held_as() == layout::bytes ? unknown_text_width
                                                     : static_cast<double>(width_of(types_[id].held_as()));
    }
  }
  return width;
}

// In these two, the rows that came after a histogram was made, and the values that it has not seen, are
// estimated as if there were none. So an old histogram never hides new rows.
double estimates::equal_share(const column_facts& facts, const scalar& compared) {
  const double even = 1 / facts.distinct;
  if (facts.histogram == nullptr) return even;
  const std::uint64_t wanted = values::hash_value(compared.constant, compared.type);
  for (const auto& step : facts.histogram->steps) {
    if (values::hash_value(step.key_as(facts.type.held_as()), facts.type) != wanted) continue;
    const double newer = std::max(facts.rows - static_cast<double>(facts.histogram->rows), 0.0);
    return (static_cast<double>(step.equal_rows) + newer * even) / facts.rows;
  }
  return even;
}

double estimates::share_below(const column_facts& facts, std::pair<double, double> bounds, double limit,
                              bool counts_equal) {
  const auto share_of = [&](double from, double to) {
    return to > from ? std::clamp((limit - from) / (to - from), 0.0, 1.0) : 0.5;
  };
  const double even = share_of(bounds.first, bounds.second);
  if (facts.histogram == nullptr) return even;
  double rows = std::max(facts.rows - static_cast<double>(facts.histogram->rows), 0.0) * even;
  double previous = bounds.first;
  for (const auto& step : facts.histogram->steps) {
    if (step.is_null) continue;
    const double key = magnitude(step.key_as(facts.type.held_as()));
    rows += static_cast<double>(step.range_rows) * share_of(std::exchange(previous, key), key);
    if (key < limit || (key == limit && counts_equal)) rows += static_cast<double>(step.equal_rows);
    if (key >= limit) return rows / facts.rows;
  }
  return even;
}

double estimates::comparison_selectivity(const scalar& comparison) const {
  const auto test = as_column_test(comparison);
  const column_facts* facts = facts_of(test ? *test->tested : comparison.operands[0]);
  if (facts == nullptr) return unknown_selectivity;
  if (comparison.compared_by == comparator::equal) {
    return test ? equal_share(*facts, test->original_constant()) : 1 / facts->distinct;
  }
  if (comparison.compared_by == comparator::not_equal) return 1 - 0.5 / facts->distinct;
  if (!test || !facts->bounds || !test->tested->is_column()) return unknown_selectivity;
  const bool wants_below = !is_one_of(test->by, comparator::greater, comparator::greater_or_equal);
  const bool counts_equal = test->by == comparator::less_or_equal || test->by == comparator::greater;
  const double below = share_below(*facts, *facts->bounds, magnitude(test->constant->constant), counts_equal);
  return std::clamp(wants_below ? below : 1 - below, least_range_selectivity, 1.0);
}

double estimates::selectivity(const std::vector<scalar>& conditions) const {
  double share = 1;
  // The two ends of a range are not independent: each cuts off rows that the other keeps.
  std::map<column_id, std::array<double, 2>> ranges;
  for (const auto& condition : conditions) {
    const auto test = as_column_test(condition);
    const column_facts* facts = test && test->tested->is_column() ? facts_of(*test->tested) : nullptr;
    if (facts == nullptr || !facts->bounds || is_one_of(test->by, comparator::equal, comparator::not_equal)) {
      share *= selectivity(condition);
      continue;
    }
    double& kept =
        ranges.try_emplace(test->tested->column, std::array{1.0, 1.0})
            .first->second[is_one_of(test->by, comparator::less, comparator::less_or_equal) ? 0 : 1];
    kept = std::min(kept, selectivity(condition));
  }
  for (const auto& [id, kept] : ranges) {
    share *= std::max({kept[0] + kept[1] - 1, std::min(1 / facts_.at(id).distinct, kept[0] * kept[1]),
                       least_range_selectivity});
  }
  return share;
}

double estimates::selectivity(const scalar& condition) const {
  const column_facts* facts = condition.operands.empty() ? nullptr : facts_of(condition.operands[0]);
  double share = 1;
  switch (condition.kind) {
    case scalar_kind::comparison: return comparison_selectivity(condition);
    case scalar_kind::negation:
      return std::max(1 - selectivity(condition.operands[0]), least_range_selectivity);
    case scalar_kind::is_null:
      return facts != nullptr ? std::max(facts->null_share, least_range_selectivity) : unknown_selectivity;
    case scalar_kind::in_list:
      return facts != nullptr
                 ? std::min(static_cast<double>(condition.operands.size() - 1) / facts->distinct, 1.0)
                 : unknown_selectivity;
    case scalar_kind::conjunction: return selectivity(condition.operands);
    case scalar_kind::disjunction:
      for (const auto& operand : condition.operands) share *= 1 - selectivity(operand);
      return 1 - share;
    default: return condition.is_call(operation::like) ? like_selectivity : unknown_selectivity;
  }
}

}  // namespace sixty::sql::optimizer
