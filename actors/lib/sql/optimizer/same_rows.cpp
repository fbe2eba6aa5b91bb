#include "actors/lib/sql/optimizer/same_rows.hpp"

#include <algorithm>

#include "actors/lib/values/hash.hpp"

namespace sixty::sql::optimizer {
namespace {

/// Compares two trees, pairing their columns as it meets what makes them.
class comparison {
 public:
  bool same(const relation& first, const relation& other) {
    if (!compared_.emplace(&first, &other).second) return true;
    return std::ranges::equal(first.inputs, other.inputs,
                              [&](const auto& left, const auto& right) { return same(*left, *right); }) &&
           std::visit(
               [&]<class Node>(const Node& node) {
                 return other.as<Node>() != nullptr && same_node(node, *other.as<Node>());
               },
               first.node);
  }

  column_map take_pairs() { return std::move(first_of_); }

 private:
  bool pair(column_id first, column_id other) {
    return other_of_.emplace(first, other).first->second == other &&
           first_of_.emplace(other, first).first->second == first;
  }
  bool pair(const column_list& first, const column_list& other) {
    return std::ranges::equal(first, other,
                              [&](column_id left, column_id right) { return pair(left, right); });
  }

  bool same(column_id first, column_id other) const {
    return first_of_.contains(other) && first_of_.at(other) == first;
  }
  bool same(const scalar& first, const scalar& other) const {
    return !is_volatile(first) && renamed(first, {}) == renamed(other, first_of_);
  }
  bool same(const sort_key& first, const sort_key& other) const {
    return same(first.column, other.column) && first.descending == other.descending;
  }
  bool same(const std::pair<column_id, scalar>& first, const std::pair<column_id, scalar>& other) {
    return same(first.second, other.second) && pair(first.first, other.first);
  }
  static bool same(const std::optional<tsql::window_frame>& first,
                   const std::optional<tsql::window_frame>& other) {
    if (!first || !other) return !first && !other;
    return first->counts_rows == other->counts_rows && first->start == other->start &&
           first->end == other->end;
  }
  bool same(const aggregate_call& first, const aggregate_call& other) {
    return first.function == other.function && first.distinct == other.distinct &&
           first.parameter == other.parameter && same(first.frame, other.frame) &&
           first.ignores_nulls == other.ignores_nulls && same(first.arguments, other.arguments) &&
           same(first.order, other.order) && pair(first.result, other.result);
  }
  template <class Item>
  bool same(const std::vector<Item>& first, const std::vector<Item>& other) {
    return std::ranges::equal(
        first, other, [this](const Item& left, const Item& right) { return this->same(left, right); });
  }

  bool same_node(const op::scan& first, const op::scan& other) {
    return first.table == other.table && !first.row_id && !other.row_id && pair(first.columns, other.columns);
  }
  bool same_node(const op::filter& first, const op::filter& other) {
    return same(first.conditions, other.conditions);
  }
  bool same_node(const op::compute& first, const op::compute& other) {
    return same(first.columns, other.columns);
  }
  bool same_node(const op::expand& first, const op::expand& other) {
    return same(first.packed, other.packed) && pair(first.row, other.row);
  }
  bool same_node(const op::join& first, const op::join& other) {
    return first.kind == other.kind && first.hint == other.hint && same(first.conditions, other.conditions) &&
           (first.kind != op::join_kind::mark || pair(first.mark, other.mark));
  }
  bool same_node(const op::aggregate& first, const op::aggregate& other) {
    return same(first.keys, other.keys) && same(first.calls, other.calls);
  }
  bool same_node(const op::window& first, const op::window& other) {
    return same(first.partition, other.partition) && same(first.calls, other.calls);
  }
  bool same_node(const op::top& first, const op::top& other) {
    return first.limit == other.limit && first.offset == other.offset && same(first.order, other.order);
  }
  bool same_node(const op::union_all& first, const op::union_all& other) {
    return same(first.sources, other.sources) && pair(first.columns, other.columns);
  }
  bool same_node(const op::shared& first, const op::shared& other) {
    return same(first.sources, other.sources) && pair(first.columns, other.columns);
  }
  /// Constant rows and recursions are never matched.
  template <class Node>
  static bool same_node(const Node& /*first*/, const Node& /*other*/) {
    return std::is_empty_v<Node>;
  }

  column_map first_of_;
  column_map other_of_;
  std::set<std::pair<const relation*, const relation*>> compared_;
};

std::uint64_t shape_of_scalar(const scalar& expression) {
  std::uint64_t shape = static_cast<std::uint64_t>(expression.kind);
  if (expression.is_constant()) {
    shape = std::hash<std::string>()(expression.constant.bytes) +
            static_cast<std::uint64_t>(expression.constant.exact);
  }
  for (const auto& operand : expression.operands)
    shape = values::combine_hashes(shape, shape_of_scalar(operand));
  return shape;
}

}  // namespace

std::optional<column_map> same_rows(const relation& first, const relation& other) {
  comparison compared;
  return compared.same(first, other) ? std::optional(compared.take_pairs()) : std::nullopt;
}

std::size_t shape_of(const relation& rows) {
  std::uint64_t shape = values::combine_hashes(rows.node.index(), rows.columns.size());
  if (const auto* scan = rows.as<op::scan>())
    shape = values::combine_hashes(shape, scan->table->definition.id);
  for_each_scalar(rows.node,
                  [&](const scalar& each) { shape = values::combine_hashes(shape, shape_of_scalar(each)); });
  return shape;
}

}  // namespace sixty::sql::optimizer
