#include "actors/lib/sql/optimizer/drop_unread.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

/// The grouping whose groups, or some of them, are the rows.
const op::aggregate* grouping_of(const relation& rows) {
  if (rows.as<op::filter>() != nullptr || rows.as<op::compute>() != nullptr)
    return grouping_of(*rows.inputs[0]);
  const auto* aggregate = rows.as<op::aggregate>();
  return aggregate != nullptr && !aggregate->is_partial ? aggregate : nullptr;
}

class dropper {
 public:
  explicit dropper(const column_types& types) : types_(types) {}

  /// `read` may also name columns that the node does not give.
  relation_ptr keep(const relation_ptr& node, column_set read) {
    return std::visit([&](const auto& what) { return keep(what, node, read); }, node->node);
  }

 private:
  relation_ptr keep(const auto& /*other*/, const relation_ptr& node, column_set& read) {
    return keep_inputs(node, read);
  }

  relation_ptr keep(const op::shared& /*shared*/, const relation_ptr& node, column_set& /*read*/) {
    return inputs_of_(node, [&](const relation_ptr& input) { return keep(input, input->columns); });
  }

  relation_ptr keep(op::compute compute, const relation_ptr& node, column_set& read) {
    const auto dropped =
        std::erase_if(compute.columns, [&](const auto& each) { return !read.contains(each.first); });
    if (dropped == 0) return keep_inputs(node, read);
    if (compute.columns.empty()) return keep(node->inputs[0], std::move(read));
    return keep_inputs(make_relation(std::move(compute), node->inputs), read);
  }

  relation_ptr keep(op::window window, const relation_ptr& node, column_set& read) {
    drop_calls(window.calls, read);
    if (window.calls.empty()) return keep(node->inputs[0], std::move(read));
    return keep_inputs(make_relation(std::move(window), node->inputs), read);
  }

  relation_ptr keep(op::aggregate aggregate, const relation_ptr& node, column_set& read) {
    drop_calls(aggregate.calls, read);
    if (aggregate.keys.empty() && aggregate.calls.empty()) return make_relation(op::single_row{});
    read.clear();
    return keep_inputs(make_relation(std::move(aggregate), node->inputs), read);
  }

  /// Each round of a recursion reads all of the last one's columns.
  relation_ptr keep(const op::union_all& all, const relation_ptr& node, column_set& read) {
    op::union_all kept = all;
    for (std::size_t i = all.columns.size(); i-- > 0 && kept.columns.size() > 1 && !all.is_recursive;) {
      if (read.contains(all.columns[i])) continue;
      const auto position = static_cast<std::ptrdiff_t>(i);
      kept.columns.erase(kept.columns.begin() + position);
      for (auto& sources : kept.sources) sources.erase(sources.begin() + position);
    }
    std::vector<relation_ptr> inputs;
    inputs.reserve(node->inputs.size());
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      inputs.push_back(keep(node->inputs[i], {kept.sources[i].begin(), kept.sources[i].end()}));
    }
    return make_relation(std::move(kept), std::move(inputs));
  }

  relation_ptr keep(const op::join& join, const relation_ptr& node, column_set& read) {
    const relation& right = *node->inputs[1];
    const bool is_unread =
        join.kind == op::join_kind::mark
            ? !read.contains(join.mark)
            : is_one_of(join.kind, op::join_kind::left, op::join_kind::single) &&
                  std::ranges::none_of(right.columns, [&](column_id id) { return read.contains(id); }) &&
                  has_one_partner_at_most(join, *node->inputs[0], right);
    return is_unread && right.outer.empty() ? keep(node->inputs[0], std::move(read))
                                            : keep_inputs(node, read);
  }

  bool has_one_partner_at_most(const op::join& join, const relation& left, const relation& right) const {
    const op::aggregate* grouping = grouping_of(right);
    return grouping != nullptr && std::ranges::all_of(grouping->keys, [&](column_id key) {
             const scalar compared = make_comparable(types_.reference(key));
             return std::ranges::any_of(join.conditions, [&](const scalar& condition) {
               const auto sides = as_equality(condition, left, right);
               return sides && *(*sides)[1] == compared && !is_volatile(condition);
             });
           });
  }

  relation_ptr keep_inputs(const relation_ptr& node, column_set& read) {
    read.merge(columns_used_by(*node));
    return inputs_of_(node, [&](const relation_ptr& input) {
      column_set own;
      std::ranges::set_intersection(read, input->columns, std::inserter(own, own.end()));
      return keep(input, std::move(own));
    });
  }

  static void drop_calls(std::vector<aggregate_call>& calls, const column_set& read) {
    std::erase_if(calls, [&](const aggregate_call& call) { return !read.contains(call.result); });
  }

  const column_types& types_;
  input_rewriter inputs_of_;
};

}  // namespace

relation_ptr drop_unread(const relation_ptr& root, column_set read, const column_types& types) {
  return dropper(types).keep(root, std::move(read));
}

}  // namespace sixty::sql::optimizer
