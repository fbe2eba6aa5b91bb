#include "actors/lib/sql/placement/place.hpp"

#include <algorithm>
#include <utility>

#include "actors/lib/sql/placement/group_early.hpp"
#include "actors/lib/sql/placement/join_region.hpp"
#include "actors/lib/sql/placement/limit_early.hpp"
#include "actors/lib/sql/placement/order_joins.hpp"
#include "actors/lib/sql/placement/place_aggregate.hpp"
#include "actors/lib/sql/placement/place_join.hpp"
#include "actors/lib/sql/placement/place_shared.hpp"
#include "actors/lib/sql/placement/place_union.hpp"
#include "actors/lib/sql/placement/reduce_grouping.hpp"
#include "actors/lib/sql/placement/split_or_join.hpp"
#include "actors/lib/sql/placement/test_subquery_early.hpp"
#include "messages/base/error.hpp"

namespace sixty::sql::placer {
namespace {

struct node_placer {
  const planning& context;
  const relation_ptr& node;

  placed operator()(const op::scan& scan) const {
    return {node, context.placement_of(scan), context.guess.rows_of(node)};
  }

  placed operator()(const op::single_row& /*row*/) const { return {node, {placement::kind::replicated}}; }
  placed operator()(const op::values& /*constants*/) const {
    return {node, {placement::kind::replicated}, context.guess.rows_of(node)};
  }

  placed operator()(const op::filter& filter) const { return context.filter(input(), filter.conditions); }

  placed operator()(const op::compute& compute) const {
    placed rows = input();
    if (has_volatile(*node) && !rows.where.is_distributed()) rows = context.gather(rows);
    for (const auto& [id, expression] : compute.columns) {
      const bool keeps_hash =
          expression.is_column() || (expression.is_call(operation::cast) && expression.type.is_exact());
      const auto copied = hashed_column(expression);
      if (!keeps_hash) continue;
      for (auto& alike : rows.where.keys) {
        if (copied && alike.contains(*copied)) alike.insert(id);
      }
    }
    return over(std::move(rows));
  }

  placed operator()(const op::expand& /*expand*/) const { return over(input()); }
  placed operator()(const op::barrier& /*barrier*/) const { return over(input()); }
  placed operator()(const op::shared& shared) const { return place_shared(context, shared, node->inputs[0]); }

  placed operator()(const op::join& join) const {
    const placed left = input();
    return place_join(context, join, left, place(context, node->inputs[1]));
  }

  placed operator()(const op::aggregate& aggregate) const {
    return place_aggregate(context, aggregate, input());
  }

  /// Replicated rows go to one node too, since copies could number ties differently.
  placed operator()(const op::window& window) const {
    const placed rows = input();
    if (!rows.where.is_distributed() || window.partition.empty()) return over(context.gather(rows));
    if (rows.where.keeps_together({window.partition.begin(), window.partition.end()})) return over(rows);
    return over(context.shuffle(rows, context.spreading_keys(window.partition, rows.root)));
  }

  /// The rows are chosen on one node, since copies could choose differently among ties.
  placed operator()(const op::top& top) const {
    const auto limited = [&](placed rows, const op::top& how, double nodes) {
      rows.root = make_relation(how, {rows.root});
      if (how.limit)
        rows.rows = std::clamp(static_cast<double>(*how.limit) * nodes, 1.0, std::max(rows.rows, 1.0));
      return rows;
    };
    placed rows = input();
    rows.root = limit_early(context, top, rows.root);
    if (std::int64_t most = 0;
        rows.where.is_distributed() && top.limit && !__builtin_add_overflow(*top.limit, top.offset, &most)) {
      rows = limited(rows, {top.order, most}, context.shape.nodes);
    }
    return limited(context.gather(rows), top, 1);
  }

  placed operator()(const op::union_all& all) const { return place_union(context, all, node->inputs); }
  placed operator()(const op::previous_round& /*round*/) const {
    fail(errc::internal, "A recursion's rows were planned apart from it.");
  }
  placed operator()(const op::apply& /*apply*/) const {
    fail(errc::internal, "A subquery was not made a join.");
  }
  placed operator()(const op::move& /*move*/) const { fail(errc::internal, "A query was planned twice."); }

  placed input() const { return place(context, node->inputs[0]); }

  placed over(placed rows) const {
    rows.root = optimizer::with_inputs(node, {rows.root});
    if (node->as<op::expand>() != nullptr) rows.rows = context.guess.rows_of(rows.root);
    return rows;
  }
};

relation_ptr with_joins_ordered(const planning& context, const relation_ptr& root) {
  optimizer::input_rewriter inputs_of;
  const optimizer::input_rewriter::pass ordered = [&](const relation_ptr& node) {
    return starts_region(*node) ? order_joins(context, node, ordered) : inputs_of(node, ordered);
  };
  return ordered(optimizer::rewrite_upwards(root, std::bind_front(test_subquery_early, std::cref(context))));
}

}  // namespace

placed place_query(const planning& context, const bound_select& select) {
  const relation_ptr ordered =
      context.keeps_join_order ? select.root : with_joins_ordered(context, select.root);
  placed rows = place(context, optimizer::rewrite_upwards(ordered, [&](const relation_ptr& node) {
                        if (!node->outer.empty() || context.keeps_join_order) return node;
                        if (node->as<op::aggregate>() != nullptr) return group_early(context, node);
                        if (node->as<op::join>() == nullptr) return node;
                        return split_or_join(context, reduce_grouping(context, node));
                      }));
  rows.root = limit_early(context, select.arrangement, rows.root);
  return rows;
}

placed place(const planning& context, const relation_ptr& node) {
  context.types.stop_if_cancelled();
  placed rows = std::visit(node_placer{context, node}, node->node);
  context.most_rows = std::max(context.most_rows, rows.rows);
  return rows;
}

}  // namespace sixty::sql::placer
