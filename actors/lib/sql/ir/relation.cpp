#include "actors/lib/sql/ir/relation.hpp"

#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql {
namespace {

constexpr std::uint32_t max_height = 5000;
constexpr std::size_t max_size = 2'000'000;

void add_all(column_set& to, const auto& more) { to.insert(more.begin(), more.end()); }

void add_keys(column_set& to, const std::vector<sort_key>& order) {
  for (const auto& key : order) to.insert(key.column);
}

/// Adds its own column, if it has one, and gives the number of inputs whose columns it passes on.
std::size_t add_given(const op::join& join, column_set& given) {
  if (join.kind == op::join_kind::mark) given.insert(join.mark);
  return is_one_of(join.kind, op::join_kind::semi, op::join_kind::anti, op::join_kind::mark) ? 1 : 2;
}

std::size_t add_given(const op::apply& apply, column_set& given) {
  if (apply.gives_right_columns()) return 2;
  given.insert(apply.result);
  return 1;
}

column_set columns_given_by(const relation& rows) {
  column_set given;
  std::size_t inputs_passed_on = rows.inputs.size();
  std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, op::compute>) {
          for (const auto& [id, expression] : node.columns) given.insert(id);
        } else if constexpr (std::is_same_v<Node, op::expand>) {
          given.insert(node.row);
        } else if constexpr (requires { node.columns; }) {
          add_all(given, node.columns);
          inputs_passed_on = 0;
        } else if constexpr (std::is_same_v<Node, op::aggregate>) {
          add_all(given, node.keys);
          inputs_passed_on = 0;
        } else if constexpr (std::is_same_v<Node, op::join> || std::is_same_v<Node, op::apply>) {
          inputs_passed_on = add_given(node, given);
        }
        if constexpr (requires { node.row_id; }) {
          if (node.row_id) given.insert(*node.row_id);
        }
        if constexpr (requires { node.calls; }) {
          for (const auto& call : node.calls) given.insert(call.result);
        }
      },
      rows.node);
  for (std::size_t i = 0; i < inputs_passed_on; ++i) add_all(given, rows.inputs[i]->columns);
  return given;
}

column_set outer_columns_of(const relation& rows) {
  column_set outer = rows.as<op::union_all>() != nullptr ? column_set() : columns_used_by(rows);
  for (const auto& input : rows.inputs) {
    std::erase_if(outer, [&](column_id id) { return input->columns.contains(id); });
  }
  const auto* recursion = rows.as<op::union_all>();
  for (const auto& input : rows.inputs) {
    for (const column_id id : input->outer) {
      const bool is_given_here =
          rows.as<op::apply>() != nullptr
              ? rows.inputs[0]->columns.contains(id)
              : recursion != nullptr && recursion->is_recursive && rows.columns.contains(id);
      if (!is_given_here) outer.insert(id);
    }
  }
  return outer;
}

}  // namespace

column_set columns_used_by(const relation& rows) {
  column_set used;
  std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (requires { node.conditions; }) {
          for (const auto& condition : node.conditions) add_columns_of(condition, used);
        } else if constexpr (std::is_same_v<Node, op::compute>) {
          for (const auto& [id, expression] : node.columns) add_columns_of(expression, used);
        } else if constexpr (std::is_same_v<Node, op::apply>) {
          if (node.what == op::apply::kind::scalar) used.insert(node.value);
        } else if constexpr (std::is_same_v<Node, op::union_all>) {
          for (const auto& sources : node.sources) add_all(used, sources);
        } else if constexpr (std::is_same_v<Node, op::previous_round> || std::is_same_v<Node, op::shared>) {
          add_all(used, node.sources);
        } else if constexpr (std::is_same_v<Node, op::expand>) {
          used.insert(node.packed);
        } else if constexpr (std::is_same_v<Node, op::top>) {
          add_keys(used, node.order);
        } else if constexpr (std::is_same_v<Node, op::window>) {
          add_all(used, node.partition);
        } else if constexpr (requires { node.keys; }) {
          add_all(used, node.keys);
        }
        if constexpr (requires { node.calls; }) {
          for (const auto& call : node.calls) {
            add_all(used, call.arguments);
            add_keys(used, call.order);
          }
        }
      },
      rows.node);
  return used;
}

const op::previous_round* previous_round_in(const relation& rows) {
  if (const auto* round = rows.as<op::previous_round>()) return round;
  for (const auto& input : rows.inputs) {
    const auto* round = input->outer.empty() ? nullptr : previous_round_in(*input);
    if (round != nullptr && rows.columns.contains(round->columns.back())) return round;
  }
  return nullptr;
}

relation_ptr make_relation(decltype(relation::node) node, std::vector<relation_ptr> inputs) {
  auto made = std::make_shared<relation>(std::move(node), std::move(inputs));
  for (const auto& input : made->inputs) {
    made->height = std::max(made->height, input->height + 1);
    if (made->as<op::shared>() == nullptr) made->size += input->size;
  }
  if (made->height > max_height || made->size > max_size) {
    fail(errc::nesting_too_deep, "The query's plan is too large. Break the query into smaller ones.");
  }
  made->columns = columns_given_by(*made);
  made->outer = outer_columns_of(*made);
  return made;
}

std::string column_types::name_of(column_id id) const {
  return columns_.at(id).second.empty() ? fmt::format("col{}", id) : columns_[id].second;
}

std::string_view column_types::table_of(column_id id) const {
  const auto found = std::ranges::upper_bound(tables_, id, {}, &named_table::end);
  return found != tables_.end() && id >= found->first && (found->is_alias || tables_.size() > 1)
             ? found->name
             : std::string_view();
}

void column_types::suggest_name(column_id id, const std::string& name) {
  if (columns_.at(id).second.empty()) columns_[id].second = name;
}

column_id column_types::column_for(scalar expression, op::compute& computed) {
  if (expression.is_column() && !expression.is_outer && expression.type == (*this)[expression.column]) {
    return expression.column;
  }
  for (const auto& [id, earlier] : computed.columns) {
    if (earlier == expression && !is_volatile(expression)) return id;
  }
  const column_id id = add(expression.type);
  computed.columns.emplace_back(id, std::move(expression));
  return id;
}

relation_ptr with_computed(relation_ptr input, op::compute computed) {
  return computed.columns.empty() ? std::move(input) : make_relation(std::move(computed), {input});
}

relation_ptr with_filter(relation_ptr input, std::vector<scalar> conditions) {
  return conditions.empty() ? std::move(input) : make_relation(op::filter{std::move(conditions)}, {input});
}

}  // namespace sixty::sql
