#include "actors/lib/sql/optimizer/repeats.hpp"

#include <algorithm>
#include <ranges>

namespace sixty::sql::optimizer {
namespace {

/// Each grouping is compared with no more than these, so that a union of thousands still plans quickly.
constexpr std::size_t most_candidates = 32;

/// Compares two trees, pairing their columns as it meets what makes them.
class comparison {
 public:
  bool same(const relation& first, const relation& other) {
    if (first.as<op::move>() != nullptr) return same(*first.inputs[0], other);
    if (other.as<op::move>() != nullptr) return same(first, *other.inputs[0]);
    return std::ranges::equal(first.inputs, other.inputs,
                              [&](const auto& left, const auto& right) { return same(*left, *right); }) &&
           std::visit(
               [&]<class Node>(const Node& node) {
                 return other.as<Node>() != nullptr && same_node(node, *other.as<Node>());
               },
               first.node);
  }

  std::map<column_id, column_id> take_pairs() { return std::move(first_of_); }

 private:
  bool pair(column_id first, column_id other) {
    return paired_.insert(first).second && first_of_.emplace(other, first).second;
  }

  bool rename(scalar& expression) const {
    if (!expression.is_column()) {
      return std::ranges::all_of(expression.operands, [&](scalar& operand) { return rename(operand); });
    }
    const auto found = first_of_.find(expression.column);
    if (found != first_of_.end()) expression.column = found->second;
    return found != first_of_.end();
  }

  bool same(column_id first, column_id other) const {
    return first_of_.contains(other) && first_of_.at(other) == first;
  }
  bool same(const scalar& first, scalar other) const {
    return !is_volatile(first) && rename(other) && first == other;
  }
  bool same(const sort_key& first, const sort_key& other) const {
    return same(first.column, other.column) && first.descending == other.descending;
  }
  bool same(const std::pair<column_id, scalar>& first, const std::pair<column_id, scalar>& other) {
    return same(first.second, other.second) && pair(first.first, other.first);
  }
  bool same(const aggregate_call& first, const aggregate_call& other) {
    return first.function == other.function && first.distinct == other.distinct &&
           first.parameter == other.parameter && same(first.arguments, other.arguments) &&
           same(first.order, other.order) && pair(first.result, other.result);
  }
  template <class Item>
  bool same(const std::vector<Item>& first, const std::vector<Item>& other) {
    return std::ranges::equal(
        first, other, [this](const Item& left, const Item& right) { return this->same(left, right); });
  }

  bool same_node(const op::scan& first, const op::scan& other) {
    return first.table == other.table && !first.row_id && !other.row_id &&
           std::ranges::equal(first.columns, other.columns,
                              [&](column_id left, column_id right) { return pair(left, right); });
  }
  bool same_node(const op::filter& first, const op::filter& other) {
    return same(first.conditions, other.conditions);
  }
  bool same_node(const op::compute& first, const op::compute& other) {
    return same(first.columns, other.columns);
  }
  bool same_node(const op::join& first, const op::join& other) {
    return first.kind == other.kind && same(first.conditions, other.conditions);
  }
  bool same_node(const op::aggregate& first, const op::aggregate& other) {
    return first.is_partial == other.is_partial && same(first.keys, other.keys) &&
           same(first.calls, other.calls);
  }
  static bool same_node(const auto& /*first*/, const auto& /*other*/) { return false; }

  std::map<column_id, column_id> first_of_;
  column_set paired_;
};

void find_groupings(const relation& rows, std::vector<repeated_grouping>& found) {
  const bool is_grouping = rows.as<op::aggregate>() != nullptr && rows.outer.empty();
  for (auto& each : found | std::views::reverse | std::views::take(is_grouping ? most_candidates : 0)) {
    if (comparison compared; compared.same(*each.first, rows)) {
      each.places[&rows] = compared.take_pairs();
      return;
    }
  }
  for (const auto& input : rows.inputs) find_groupings(*input, found);
  if (is_grouping) found.push_back({&rows});
}

}  // namespace

std::vector<repeated_grouping> repeated_groupings(const relation& root) {
  std::vector<repeated_grouping> found;
  find_groupings(root, found);
  std::erase_if(found, [](const auto& each) { return each.places.empty(); });
  for (auto& each : found) {
    for (const column_id id : each.first->columns) each.places[each.first][id] = id;
  }
  return found;
}

}  // namespace sixty::sql::optimizer
