#include "actors/lib/sql/placement/place.hpp"

#include <algorithm>
#include <utility>

#include "actors/lib/sql/placement/order_joins.hpp"
#include "actors/lib/sql/placement/place_aggregate.hpp"
#include "actors/lib/sql/placement/place_apply.hpp"
#include "actors/lib/sql/placement/place_join.hpp"
#include "actors/lib/sql/placement/place_union.hpp"
#include "messages/base/error.hpp"

namespace sixty::sql::placer {
namespace {

/// A volatile condition stays where it was written, so that it is tested once for each of the rows that it
/// was meant for.
std::vector<scalar> take_computable(std::vector<scalar>& conditions, const relation& rows) {
  return take_conditions(conditions, [&](const scalar& condition) {
    return can_compute(rows, condition) && !is_volatile(condition);
  });
}

/// What an OR over several inputs requires of one of them, whichever branch holds. The OR itself stays.
std::optional<scalar> implied_for(const scalar& condition, const relation& rows) {
  if (condition.kind != scalar_kind::disjunction || is_volatile(condition)) return std::nullopt;
  std::vector<scalar> branches;
  for (const auto& branch : condition.operands) {
    auto parts = branch.kind == scalar_kind::conjunction ? branch.operands : std::vector{branch};
    std::erase_if(parts, [&](const scalar& part) { return !can_compute(rows, part); });
    if (parts.empty()) return std::nullopt;
    branches.push_back(make_condition(scalar_kind::conjunction, std::move(parts)));
  }
  return make_condition(scalar_kind::disjunction, std::move(branches));
}

/// Inputs that can be inner-joined in any order, and the subqueries that run for the joined rows.
struct join_region {
  std::vector<relation_ptr> inputs;
  std::vector<const relation*> applies;

  void add(const relation_ptr& node, std::vector<scalar>& conditions, bool is_top) {
    const auto* join = node->as<op::join>();
    if (is_top && node->as<op::apply>() != nullptr) {
      add(node->inputs[0], conditions, true);
      applies.push_back(node.get());
    } else if (join != nullptr && join->kind == op::join_kind::inner && can_reorder) {
      conditions.insert(conditions.end(), join->conditions.begin(), join->conditions.end());
      for (const auto& input : node->inputs) add(input, conditions, false);
    } else {
      inputs.push_back(node);
    }
  }

  bool can_reorder = true;
};

/// Whether it only tests or adds a value that cannot fail for having too many rows. It may then run for rows
/// that a join will drop.
bool can_run_early(const relation& apply) {
  const relation* inner = apply.inputs[1].get();
  while (inner->as<op::compute>() != nullptr) inner = inner->inputs[0].get();
  const auto* aggregate = inner->as<op::aggregate>();
  const op::apply::kind what = apply.as<op::apply>()->what;
  return what == op::apply::kind::exists ||
         (what == op::apply::kind::scalar && aggregate != nullptr && aggregate->keys.empty());
}

/// Those that it reads of the outer row or, if none, those that its result is tested against.
column_set columns_wanted_by(const relation& apply, const std::vector<scalar>& conditions) {
  column_set wanted = apply.inputs[1]->outer;
  if (!wanted.empty()) return wanted;
  const column_id result = apply.as<op::apply>()->result;
  for (const auto& condition : conditions) {
    if (column_set used = columns_of(condition); used.erase(result) > 0) wanted.merge(used);
  }
  return wanted;
}

/// Each overload takes the conditions that it can push into its inputs, and leaves the rest to be tested
/// above it.
struct operator_placer {
  const planning& context;
  const relation_ptr& node;
  std::vector<scalar>& conditions;

  placed operator()(const op::scan& scan) const {
    const table_definition& table = scan.table->definition;
    placement where{placement::kind::scattered};
    if (table.distribution == distribution_kind::hash) where.what = placement::kind::hashed;
    for (const std::int32_t id : table.hash_columns) {
      where.keys.push_back({scan.columns[table.position_of(id)]});
    }
    if (table.distribution == distribution_kind::replicate) {
      where = {placement::kind::replicated, {}, context.shape.node_of(home_of(*scan.table, context.shape))};
    }
    return {node, std::move(where), std::max(static_cast<double>(scan.table->rows), 1.0)};
  }

  placed operator()(const op::single_row& /*row*/) const { return {node, {placement::kind::replicated}}; }
  placed operator()(const op::values& values) const {
    return {node, {placement::kind::replicated}, static_cast<double>(values.rows.rows)};
  }

  placed operator()(const op::filter& filter) const {
    conditions.insert(conditions.begin(), filter.conditions.begin(), filter.conditions.end());
    return place(context, node->inputs[0], std::exchange(conditions, {}));
  }

  placed operator()(const op::compute& compute) const {
    placed input = place(context, node->inputs[0], take_computable(conditions, *node->inputs[0]));
    if (has_volatile(*node) && !input.where.is_distributed()) input = context.gather(input);
    input.root = context.narrow.compute(compute, input.root);
    return input;
  }

  placed operator()(const op::expand& expand) const {
    constexpr double rows_from_each = 4;
    placed input = place(context, node->inputs[0], take_computable(conditions, *node->inputs[0]));
    input.root = make_relation(expand, {input.root});
    input.rows *= rows_from_each;
    return input;
  }

  placed operator()(const op::join& join) const {
    return join.kind == op::join_kind::inner && !context.keeps_join_order ? place_region()
                                                                          : place_as_written(join);
  }

  placed operator()(const op::apply& /*apply*/) const { return place_region(); }

  /// Filters stay above. One on a key could tell apart values that the grouping takes as equal, such as 'a'
  /// and 'A'.
  placed operator()(const op::aggregate& aggregate) const {
    return place_aggregate(context, aggregate, place(context, node->inputs[0]));
  }

  /// Replicated rows go to one node too, since copies could number ties differently.
  placed operator()(const op::window& window) const {
    placed input = place(context, node->inputs[0]);
    if (!input.where.is_distributed() || window.partition.empty()) {
      input = context.gather(input);
    } else if (!input.where.keeps_together({window.partition.begin(), window.partition.end()})) {
      input = context.shuffle(input, window.partition);
    }
    input.root = make_relation(window, {input.root});
    return input;
  }

  /// The rows are chosen on one node, since copies could choose differently among ties.
  placed operator()(const op::top& top) const {
    const auto limited = [&](placed rows, const op::top& how, double nodes) {
      rows.root = make_relation(how, {rows.root});
      if (how.limit) rows.rows = std::clamp(static_cast<double>(*how.limit) * nodes, 1.0, rows.rows);
      return rows;
    };
    placed input = place(context, node->inputs[0]);
    if (std::int64_t most = 0;
        input.where.is_distributed() && top.limit && !__builtin_add_overflow(*top.limit, top.offset, &most)) {
      input = limited(input, {top.order, most}, context.shape.nodes);
    }
    return limited(context.gather(input), top, 1);
  }

  placed operator()(const op::union_all& all) const { return place_union(context, all, node->inputs); }
  placed operator()(const op::previous_round& /*round*/) const {
    fail(errc::internal, "A recursion's rows were planned apart from it.");
  }
  placed operator()(const op::shared& /*shared*/) const {
    fail(errc::internal, "A shared input has no place.");
  }
  placed operator()(const op::barrier& /*barrier*/) const { fail(errc::internal, "A barrier has no place."); }
  placed operator()(const op::move& /*move*/) const { fail(errc::internal, "A query was planned twice."); }

  placed with_subquery(const placed& rows, const relation& apply) const {
    const placed applied = place_apply(context, *apply.as<op::apply>(), rows, apply.inputs[1], conditions);
    return context.filter(applied, take_computable(conditions, *applied.root));
  }

  /// A subquery that needs only one of the inputs runs for that one, before the joins.
  placed place_region() const {
    join_region region{.can_reorder = !context.keeps_join_order};
    region.add(node, conditions, true);
    std::vector<placed> inputs;
    inputs.reserve(region.inputs.size());
    for (const auto& each : region.inputs) {
      auto own = take_computable(conditions, *each);
      for (const auto& condition : conditions) {
        if (auto implied = implied_for(condition, *each)) own.push_back(std::move(*implied));
      }
      inputs.push_back(place(context, each, std::move(own)));
    }
    std::vector<const relation*> later;
    for (const relation* apply : region.applies) {
      const column_set needed = columns_wanted_by(*apply, conditions);
      const auto input = std::ranges::find_if(
          inputs, [&](const placed& each) { return std::ranges::includes(each.root->columns, needed); });
      if (input != inputs.end() && !needed.empty() && can_run_early(*apply)) {
        *input = with_subquery(*input, *apply);
      } else {
        later.push_back(apply);
      }
    }
    placed rows = order_joins(context, std::move(inputs), conditions);
    for (const relation* apply : later) rows = with_subquery(rows, *apply);
    return rows;
  }

  /// In a left join, WHERE may filter the left input and ON the right one. The other way round would drop
  /// rows that have to be kept, or keep with NULLs rows that have to be dropped.
  placed place_as_written(op::join join) const {
    const bool is_inner = join.kind == op::join_kind::inner;
    const bool is_full = join.kind == op::join_kind::full;
    if (is_inner) std::ranges::move(take_computable(conditions, *node), std::back_inserter(join.conditions));
    const std::vector<scalar> none;
    const placed left =
        place(context, node->inputs[0],
              is_full ? none : take_computable(is_inner ? join.conditions : conditions, *node->inputs[0]));
    const placed right =
        place(context, node->inputs[1], is_full ? none : take_computable(join.conditions, *node->inputs[1]));
    return place_join(context, join, left, right);
  }
};

}  // namespace

placed place(const planning& context, const relation_ptr& node, std::vector<scalar> conditions) {
  placed rows = std::visit(operator_placer{context, node, conditions}, node->node);
  context.most_rows = std::max(context.most_rows, rows.rows);
  return context.filter(std::move(rows), std::move(conditions));
}

}  // namespace sixty::sql::placer
