#include "actors/lib/sql/optimizer/push_conditions.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/carry_tests.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/simplify_conditions.hpp"
#include "actors/lib/sql/optimizer/simplify_outer_join.hpp"
#include "actors/lib/sql/optimizer/split_disjunction.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

/// What the nodes above will do to a node's rows.
struct demands {
  /// None is volatile.
  condition_list conditions;
  /// A row with a NULL in one of these is sure to be dropped.
  column_set required;
};

/// The value that a condition requires of a mark, if it does nothing else.
std::optional<bool> wanted_mark(const condition_list& conditions, column_id mark) {
  for (const auto& condition : conditions) {
    const bool is_negated = condition.kind == scalar_kind::negation;
    const scalar& tested = is_negated ? condition.operands[0] : condition;
    if (tested.is_column() && tested.column == mark) return !is_negated;
  }
  return std::nullopt;
}

/// A column that can fail is computed only for the rows that pass the conditions before its first use. In
///   SELECT share FROM (SELECT a - b AS gap, 10 / (a - b) AS share FROM t) x WHERE gap <> 0
/// computing both at once would divide by zero.
relation_ptr computed_between_tests(op::compute later, relation_ptr rows, condition_list conditions) {
  const auto compute_now = [&](const auto& is_wanted) {
    op::compute now;
    for (auto& each : std::exchange(later.columns, {}))
      (is_wanted(each) ? now : later).columns.push_back(std::move(each));
    rows = with_computed(std::move(rows), std::move(now));
  };
  compute_now([](const auto& each) { return is_harmless(each.second); });
  condition_list untested;
  for (auto& condition : conditions) {
    if (!can_compute(*rows, condition)) {
      rows = with_filter(std::move(rows), std::exchange(untested, {}));
      compute_now([read = columns_of(condition)](const auto& each) { return read.contains(each.first); });
    }
    untested.push_back(std::move(condition));
  }
  return with_computed(with_filter(std::move(rows), std::move(untested)), std::move(later));
}

class pusher {
 public:
  explicit pusher(const column_types& types) : types_(types) {}

  relation_ptr push(const relation_ptr& node, demands above) {
    if (std::ranges::any_of(above.conditions, never_holds) && node->outer.empty()) {
      return no_rows(node->columns, types_);
    }
    relation_ptr rows = std::visit([&](const auto& what) { return through(what, node, above); }, node->node);
    if (has_no_rows(*rows) || above.conditions.empty()) return rows;
    return with_filter(std::move(rows), std::move(above.conditions));
  }

 private:
  // Each of these takes the conditions that it can hand to its inputs, and leaves the rest to be tested
  // above.

  relation_ptr through(const auto& /*other*/, const relation_ptr& node, demands& /*above*/) {
    return inputs_of_(node, [&](const relation_ptr& input) { return push(input, {}); });
  }

  relation_ptr through(const op::filter& filter, const relation_ptr& node, demands& above) {
    condition_list all = filter.conditions;
    append_conditions(all, std::move(above.conditions));
    all = simplify_conditions(std::move(all));
    above.conditions = take_conditions(all, is_volatile);
    return push(node->inputs[0], {std::move(all), std::move(above.required)});
  }

  relation_ptr through(const op::compute& compute, const relation_ptr& node, demands& above) {
    demands below{{}, std::move(above.required)};
    bool is_changed = false;
    for (auto& condition : std::exchange(above.conditions, {})) {
      // One that stays may be the guard of those after it.
      const bool may_move = above.conditions.empty() || is_harmless(condition);
      if (may_move && can_compute(*node->inputs[0], condition)) {
        below.conditions.push_back(std::move(condition));
      } else if (auto moved = is_harmless(condition) ? beneath(compute, condition) : std::nullopt) {
        below.conditions.push_back(std::move(*moved));
        is_changed = true;
      } else {
        above.conditions.push_back(std::move(condition));
      }
    }
    if (is_changed) below.conditions = simplify_conditions(std::move(below.conditions));
    add_required_columns(above.conditions, below.required);
    for (const auto& [id, expression] : compute.columns) {
      if (below.required.erase(id) > 0) add_strict_columns(expression, below.required);
    }
    relation_ptr rows = over(node, std::move(below));
    if (has_no_rows(*rows) || above.conditions.empty()) return rows;
    return computed_between_tests(compute, rows->inputs[0], std::exchange(above.conditions, {}));
  }

  relation_ptr through(const op::expand& /*expand*/, const relation_ptr& node, demands& above) {
    return over(node, {take_computable(above.conditions, *node->inputs[0])});
  }

  relation_ptr through(const op::barrier& /*barrier*/, const relation_ptr& node, demands& above) {
    return over(node, {take_conditions(above.conditions, is_harmless)});
  }

  /// Without keys it gives a row even for no input, so not even FALSE may go beneath it.
  relation_ptr through(const op::aggregate& aggregate, const relation_ptr& node, demands& above) {
    if (aggregate.keys.empty()) return with_inputs(node, {push(node->inputs[0], {})});
    return over(node, on_whole_groups(aggregate.keys, above));
  }

  relation_ptr through(const op::window& window, const relation_ptr& node, demands& above) {
    return over(node, on_whole_groups(window.partition, above));
  }

  /// The rows that a recursion's condition drops may still lead to others that pass.
  relation_ptr through(const op::union_all& all, const relation_ptr& node, demands& above) {
    const condition_list moved = all.is_recursive ? condition_list() : std::exchange(above.conditions, {});
    op::union_all kept = all;
    kept.sources.clear();
    std::vector<relation_ptr> inputs;
    for (std::size_t i = 0; i < all.sources.size(); ++i) {
      condition_list own;
      for (const auto& condition : moved) {
        own.push_back(with_columns_replaced(condition, [&](scalar column) {
          const auto found = std::ranges::find(all.columns, column.column);
          if (found != all.columns.end()) column.column = all.sources[i][found - all.columns.begin()];
          return column;
        }));
      }
      relation_ptr input = push(node->inputs[i], {std::move(own)});
      if (has_no_rows(*input) && !all.is_recursive) continue;
      inputs.push_back(std::move(input));
      kept.sources.push_back(all.sources[i]);
    }
    if (inputs.empty()) return no_rows(node->columns, types_);
    return make_relation(std::move(kept), std::move(inputs));
  }

  relation_ptr through(op::join join, const relation_ptr& node, demands& above) {
    std::vector<relation_ptr> inputs = node->inputs;
    join.conditions = simplify_conditions(std::move(join.conditions));
    simplify_outer_join(join, inputs, above.conditions, above.required);
    if (keeps_only_unmatched(join, *inputs[1], above.conditions)) {
      join.kind = op::join_kind::anti;
      const column_set& padded = inputs[1]->columns;
      return push(with_nulls(make_relation(std::move(join), inputs), padded, types_),
                  std::exchange(above, {}));
    }
    if (const auto wanted =
            join.kind == op::join_kind::mark ? wanted_mark(above.conditions, join.mark) : std::nullopt) {
      op::compute mark{{{join.mark, make_integer(*wanted ? 1 : 0, type_id::bit)}}};
      join.kind = *wanted ? op::join_kind::semi : op::join_kind::anti;
      return push(with_computed(make_relation(std::move(join), inputs), std::move(mark)),
                  std::exchange(above, {}));
    }
    auto below = divide(join, *inputs[0], *inputs[1], above);
    for (const std::size_t side : {0, 1}) inputs[side] = push(inputs[side], std::move(below[side]));
    return joined(std::move(join), std::move(inputs));
  }

  /// Where the left's unmatched rows are kept, WHERE may filter only the left input and ON only the right
  /// one. In
  ///   SELECT * FROM Stores t LEFT JOIN Sales s ON s.store = t.id AND t.id = 10 WHERE s.id IS NULL
  /// testing t.id first would lose the other stores, and testing s.id first would make every store unmatched.
  static std::array<demands, 2> divide(op::join& join, const relation& left, const relation& right,
                                       demands& above) {
    if (join.kind == op::join_kind::full) return {};
    if (join.kind == op::join_kind::inner)
      append_conditions(join.conditions, std::exchange(above.conditions, {}));
    const bool drops_unmatched = is_one_of(join.kind, op::join_kind::inner, op::join_kind::semi);
    auto carried = carry_tests(join, left, right, above.conditions);
    std::array<demands, 2> below;
    // A subquery's conditions on the outer row alone are tested only if it has rows.
    below[0].conditions = take_conditions(join.conditions, [&](const scalar& condition) {
      return drops_unmatched && can_compute(left, condition) &&
             (join.kind == op::join_kind::inner ? !is_volatile(condition) : is_harmless(condition));
    });
    append_conditions(below[0].conditions, take_computable(above.conditions, left));
    below[1].conditions = take_computable(join.conditions, right);
    append_conditions(carried[0],
                      required_by_disjunctions(drops_unmatched ? join.conditions : above.conditions, left));
    append_conditions(carried[1], required_by_disjunctions(join.conditions, right));
    for (const std::size_t side : {0, 1}) {
      if (carried[side].empty()) continue;
      append_conditions(below[side].conditions, std::move(carried[side]));
      below[side].conditions = simplify_conditions(std::move(below[side].conditions));
    }

    below[0].required = std::move(above.required);
    add_required_columns(above.conditions, below[0].required);
    if (drops_unmatched) add_required_columns(join.conditions, below[0].required);
    if (join.kind == op::join_kind::inner) {
      below[1].required = below[0].required;
    } else {
      add_required_columns(join.conditions, below[1].required);
    }
    std::erase_if(below[0].required, [&](column_id id) { return !left.columns.contains(id); });
    std::erase_if(below[1].required, [&](column_id id) { return !right.columns.contains(id); });
    return below;
  }

  relation_ptr joined(op::join join, std::vector<relation_ptr> inputs) const {
    const op::join_kind kind = join.kind;
    relation_ptr rows = make_relation(std::move(join), std::move(inputs));
    if (!rows->outer.empty() || kind == op::join_kind::full) return rows;
    const bool lacks_partners = has_no_rows(*rows->inputs[1]);
    if (has_no_rows(*rows->inputs[0]) ||
        (lacks_partners && is_one_of(kind, op::join_kind::inner, op::join_kind::semi))) {
      return no_rows(rows->columns, types_);
    }
    return lacks_partners && kind == op::join_kind::anti ? rows->inputs[0] : rows;
  }

  /// For a node that gives no rows if its input has none.
  relation_ptr over(const relation_ptr& node, demands below) {
    relation_ptr input = push(node->inputs[0], std::move(below));
    return has_no_rows(*input) ? no_rows(node->columns, types_) : with_inputs(node, {std::move(input)});
  }

  demands on_whole_groups(const column_list& keys, demands& above) const {
    demands below{take_conditions(above.conditions, [&](const scalar& condition) {
      return is_same_for_a_group(condition, keys, types_) && is_harmless(condition);
    })};
    add_required_columns(above.conditions, above.required);
    for (const column_id key : keys) {
      if (above.required.contains(key)) below.required.insert(key);
    }
    return below;
  }

  static condition_list take_computable(condition_list& conditions, const relation& rows) {
    return take_conditions(conditions, [&](const scalar& condition) {
      return can_compute(rows, condition) && !is_volatile(condition);
    });
  }

  const column_types& types_;
  input_rewriter inputs_of_;
};

}  // namespace

relation_ptr push_conditions(const relation_ptr& root, const column_types& types) {
  return pusher(types).push(root, {});
}

}  // namespace sixty::sql::optimizer
