#include "actors/lib/sql/optimizer/lift_correlation.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/values/convert.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Writing deferred columns into one another can double their size each time.
constexpr std::size_t largest_deferred = 200;

void add_missing(column_list& to, const column_list& more) {
  for (const column_id id : more) {
    if (std::ranges::find(to, id) == to.end()) to.push_back(id);
  }
}

relation_ptr top_for_each_value(const op::top& top, const column_list& keys, const relation_ptr& input,
                                column_types& types) {
  const scalar place = types.reference(types.add(sql_type::of(type_id::bigint), "place"));
  const auto compared = [&](comparator by, std::int64_t number) {
    scalar test = make_condition(scalar_kind::comparison, {place, make_integer(number, type_id::bigint)});
    test.compared_by = by;
    return test;
  };
  std::vector<scalar> tests;
  if (std::int64_t last = 0; top.limit && !__builtin_add_overflow(*top.limit, top.offset, &last)) {
    tests.push_back(compared(comparator::less_or_equal, last));
  }
  if (top.offset > 0) tests.push_back(compared(comparator::greater, top.offset));
  op::window numbering{
      .calls = {{.function = aggregate_function::row_number, .order = top.order, .result = place.column}}};
  add_missing(numbering.partition, keys);
  return with_filter(make_relation(std::move(numbering), {input}), std::move(tests));
}

scalar substitute(scalar expression, const std::map<column_id, scalar>& deferred) {
  return with_columns_replaced(std::move(expression), [&](const scalar& column) -> std::optional<scalar> {
    if (!deferred.contains(column.column)) return std::nullopt;
    // The reference may have a collation of its own.
    return make_cast(deferred.at(column.column), column.type);
  });
}

/// An OR need not repeat what is tested beside it, and may then no longer use the outer row.
scalar without_known_parts(scalar condition, const std::vector<scalar>& known) {
  if (condition.kind != scalar_kind::disjunction) return condition;
  for (auto& branch : condition.operands) {
    if (branch.kind != scalar_kind::conjunction) continue;
    std::vector<scalar> parts = branch.operands;
    std::erase_if(parts, [&](const scalar& part) { return std::ranges::find(known, part) != known.end(); });
    branch = parts.empty() ? make_integer(1, type_id::bit) : make_condition(branch.kind, std::move(parts));
  }
  return make_condition(condition.kind, std::move(condition.operands));
}

class lifter {
 public:
  lifter(outer_rows& outer, column_types& types) : outer_(outer), types_(types) {}

  std::optional<join_side> lift(const relation_ptr& rows, bool is_whole_subquery = false) {
    if (!outer_.is_used_by(*rows)) return join_side{rows};
    if (const auto* join = rows->as<op::join>()) return lift_join(*join, *rows);
    const auto* groups = rows->as<op::aggregate>();
    if (rows->inputs.size() != 1 || rows->as<op::union_all>() != nullptr ||
        rows->as<op::barrier>() != nullptr ||
        (groups != nullptr && groups->keys.empty() && !is_whole_subquery)) {
      return std::nullopt;
    }
    auto side = lift(rows->inputs[0]);
    if (!side) return std::nullopt;
    if (const auto* compute = rows->as<op::compute>()) {
      return add_columns(*side, *compute) ? side : std::nullopt;
    }
    const column_set used = columns_used_by(*rows);
    compute_if_used(*side, used);
    if (const auto* filter = rows->as<op::filter>()) {
      auto own = take_own(*side, filter->conditions);
      side->rows = with_filter(side->rows, std::move(own));
      return side;
    }
    if (uses_deferred(*side, used)) return std::nullopt;
    const auto keys = rows->as<op::expand>() != nullptr ? column_list() : take_keys(*side);
    if (!keys) return std::nullopt;
    side->rows = for_each_value(rows->node, *keys, side->rows, types_);
    if (groups != nullptr) side->deferred.clear();
    return side;
  }

 private:
  static bool uses_deferred(const join_side& side, const column_set& used) {
    return std::ranges::any_of(used, [&](column_id id) { return side.deferred.contains(id); });
  }

  bool add_columns(join_side& side, const op::compute& compute) const {
    op::compute now;
    for (const auto& [id, written] : compute.columns) {
      scalar expression = substitute(written, side.deferred);
      if (!outer_.is_used_by(expression) && (side.conditions.empty() || is_harmless(expression))) {
        now.columns.emplace_back(id, std::move(expression));
        continue;
      }
      if (is_volatile(expression) || expression.size > largest_deferred) return false;
      side.deferred[id] = std::move(expression);
    }
    side.rows = with_computed(side.rows, std::move(now));
    return true;
  }

  /// Computes what was deferred only because it can fail, for the rows that some outer row wants. In
  ///   (SELECT SUM(CAST(Text AS int)) FROM Answers a WHERE a.Question = q.Id)
  /// the answers to other questions need not be numbers.
  void compute_if_used(join_side& side, const column_set& used) const {
    op::compute now;
    for (const auto& [id, expression] : side.deferred) {
      if (used.contains(id) && !outer_.is_used_by(expression)) now.columns.emplace_back(id, expression);
    }
    if (now.columns.empty()) return;
    for (const auto& [id, expression] : now.columns) side.deferred.erase(id);
    side.rows = with_computed(outer_.with_partner(side.rows, side.conditions), std::move(now));
  }

  /// Gives the conditions that can be tested without the outer row, and adds the rest to the side's.
  std::vector<scalar> take_own(join_side& side, const std::vector<scalar>& conditions) const {
    const bool is_narrowed = !side.conditions.empty();
    std::vector<scalar> own;
    for (const auto& written : conditions) {
      scalar condition = substitute(without_known_parts(written, conditions), side.deferred);
      const bool waits = outer_.is_used_by(condition) || (is_narrowed && !is_harmless(condition));
      (waits ? side.conditions : own).push_back(std::move(condition));
    }
    return own;
  }

  /// Adds what to group by, so that a group is the rows for which `compared` has one value.
  scalar over_key(scalar compared, column_list& keys, op::compute& computed) const {
    const bool only_widens = compared.is_call(operation::cast) && compared.type.is_exact() &&
                             values::keeps_every_value(compared.operands[0].type, compared.type);
    if (!only_widens && !compared.is_call(operation::comparison_key)) {
      return types_.reference(keys.emplace_back(types_.column_for(std::move(compared), computed)));
    }
    const column_id key = keys.emplace_back(types_.column_for(std::move(compared.operands[0]), computed));
    return make_call(compared.called, compared.type, {types_.reference(key)});
  }

  /// The columns whose values settle which outer rows an inner row is for, if the conditions are equalities.
  std::optional<column_list> take_keys(join_side& side) const {
    const auto is_inner = [&](const scalar& each) { return uses_any(each, side.rows->columns); };
    column_list keys;
    op::compute computed;
    for (auto& condition : side.conditions) {
      if (is_volatile(condition)) return std::nullopt;
      if (!is_inner(condition)) continue;
      if (!is_equality(condition)) return std::nullopt;
      const std::size_t inner = is_inner(condition.operands[0]) ? 0 : 1;
      if (outer_.is_used_by(condition.operands[inner]) || is_inner(condition.operands[1 - inner])) {
        return std::nullopt;
      }
      condition.operands[inner] = over_key(std::move(condition.operands[inner]), keys, computed);
      condition.size = 1 + condition.operands[0].size + condition.operands[1].size;
    }
    side.rows = with_computed(side.rows, std::move(computed));
    return keys;
  }

  std::optional<join_side> lift_join(op::join join, const relation& rows) {
    const bool is_inner = join.kind == op::join_kind::inner;
    if (join.kind == op::join_kind::full || (!is_inner && outer_.is_used_by(*rows.inputs[1]))) {
      return std::nullopt;
    }
    auto side = lift(rows.inputs[0]);
    auto right = side ? lift(rows.inputs[1]) : std::nullopt;
    if (!right) return std::nullopt;
    const column_set used = columns_used_by(rows);
    compute_if_used(*side, used);
    compute_if_used(*right, used);
    std::ranges::move(right->conditions, std::back_inserter(side->conditions));
    side->deferred.merge(right->deferred);
    const std::size_t written = join.conditions.size();
    join.conditions = take_own(*side, join.conditions);
    if (!is_inner && join.conditions.size() < written) return std::nullopt;
    side->rows = make_relation(std::move(join), {side->rows, right->rows});
    return side;
  }

  outer_rows& outer_;
  column_types& types_;
};

}  // namespace

std::optional<join_side> lift_correlation(const relation_ptr& subquery, outer_rows& outer,
                                          column_types& types) {
  return lifter(outer, types).lift(subquery, true);
}

relation_ptr for_each_value(const relation_node& node, const column_list& keys, const relation_ptr& input,
                            column_types& types) {
  if (const auto* top = std::get_if<op::top>(&node); top != nullptr && !keys.empty()) {
    return top_for_each_value(*top, keys, input, types);
  }
  relation_node keyed = node;
  if (auto* groups = std::get_if<op::aggregate>(&keyed)) add_missing(groups->keys, keys);
  if (auto* window = std::get_if<op::window>(&keyed)) add_missing(window->partition, keys);
  return make_relation(std::move(keyed), {input});
}

}  // namespace sixty::sql::optimizer
