#include "actors/lib/sql/placement/split_or_join.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

using op::join_kind;
using optimizer::condition_list;

constexpr std::size_t most_branches = 16;
/// Pairs that can be tested in the time that a row takes in one hash join.
constexpr double pairs_for_a_row = 10;
constexpr double least_pairs = 100'000;

/// `a IN (b, c)` is an OR too.
condition_list branches_of(const scalar& condition) {
  if (condition.kind == scalar_kind::disjunction) return condition.operands;
  condition_list branches;
  for (std::size_t i = 1; condition.kind == scalar_kind::in_list && i < condition.operands.size(); ++i) {
    branches.push_back(
        make_condition(scalar_kind::comparison, {condition.operands[0], condition.operands[i]}));
  }
  return branches;
}

condition_list parts_of(const scalar& branch) {
  return branch.kind == scalar_kind::conjunction ? branch.operands : condition_list{branch};
}

class join_splitter {
 public:
  join_splitter(const planning& context, const relation& node, condition_list branches, condition_list others)
      : context_(context), node_(node), branches_(std::move(branches)), others_(std::move(others)) {
    const bool reads_left_again = is_one_of(node.as<op::join>()->kind, join_kind::inner, join_kind::left);
    left_ = reads_left_again ? readable_again(node.inputs[0], context.types) : node.inputs[0];
    right_ = readable_again(node.inputs[1], context.types);
  }

  relation_ptr split() const {
    const op::join& join = *node_.as<op::join>();
    if (join.kind == join_kind::anti) return unmatched();
    if (join.kind == join_kind::inner || join.kind == join_kind::left) {
      std::vector<relation_ptr> parts = pairs();
      if (join.kind == join_kind::left)
        parts.push_back(optimizer::with_nulls(unmatched(), right_->columns, context_.types));
      const column_list columns(node_.columns.begin(), node_.columns.end());
      op::union_all all{columns, std::vector(parts.size(), columns)};
      return make_relation(std::move(all), std::move(parts));
    }
    relation_ptr rows = left_;
    condition_list marks;
    for (const auto& branch : branches_) {
      op::join marking{join_kind::mark, conditions_for(branch)};
      marking.mark = context_.types.add(sql_type::of(type_id::bit));
      marks.push_back(context_.types.reference(marking.mark));
      rows = make_relation(std::move(marking), {rows, right_});
    }
    const scalar found = make_condition(scalar_kind::disjunction, std::move(marks));
    return join.kind == join_kind::semi ? with_filter(rows, {found})
                                        : with_computed(rows, {{{join.mark, found}}});
  }

 private:
  condition_list conditions_for(const scalar& branch) const {
    condition_list conditions = parts_of(branch);
    optimizer::append_conditions(conditions, others_);
    return conditions;
  }

  std::vector<relation_ptr> pairs() const {
    std::vector<relation_ptr> parts;
    condition_list not_earlier;
    for (const auto& branch : branches_) {
      op::join join{join_kind::inner, not_earlier};
      optimizer::append_conditions(join.conditions, conditions_for(branch));
      parts.push_back(make_relation(std::move(join), {left_, right_}));
      not_earlier.push_back(
          make_not(make_condition(scalar_kind::coalesce, {branch, make_integer(0, type_id::bit)})));
    }
    return parts;
  }

  relation_ptr unmatched() const {
    relation_ptr rows = left_;
    for (const auto& branch : branches_) {
      rows = make_relation(op::join{join_kind::anti, conditions_for(branch)}, {rows, right_});
    }
    return rows;
  }

  const planning& context_;
  const relation& node_;
  condition_list branches_;
  condition_list others_;
  relation_ptr left_;
  relation_ptr right_;
};

}  // namespace

relation_ptr split_or_join(const planning& context, const relation_ptr& node) {
  const op::join& join = *node->as<op::join>();
  const auto has_key = [&](const condition_list& conditions) {
    return std::ranges::any_of(conditions, [&](const scalar& each) {
      return optimizer::as_equality(each, *node->inputs[0], *node->inputs[1]).has_value();
    });
  };
  if (is_one_of(join.kind, join_kind::full, join_kind::single) || has_key(join.conditions) ||
      has_volatile(*node)) {
    return node;
  }
  const double left_rows = context.guess.rows_of(node->inputs[0]);
  const double right_rows = context.guess.rows_of(node->inputs[1]);
  for (std::size_t i = 0; i < join.conditions.size(); ++i) {
    condition_list branches = branches_of(join.conditions[i]);
    const double split_cost =
        static_cast<double>(branches.size()) * (left_rows + right_rows) * pairs_for_a_row;
    if (branches.size() < 2 || branches.size() > most_branches ||
        left_rows * right_rows < std::max(split_cost, least_pairs) ||
        !optimizer::is_harmless(join.conditions[i]) ||
        !std::ranges::all_of(branches, [&](const scalar& branch) { return has_key(parts_of(branch)); })) {
      continue;
    }
    condition_list others = join.conditions;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    return join_splitter(context, *node, std::move(branches), std::move(others)).split();
  }
  return node;
}

}  // namespace sixty::sql::placer
