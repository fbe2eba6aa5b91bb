#include "actors/lib/functions/expression_graph.hpp"

#include <algorithm>

#include "actors/lib/functions/expression_facts.hpp"
#include "actors/lib/functions/value_table.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

constexpr std::uint32_t highest_cost = 1'000'000;
constexpr std::uint32_t cost_of_look_up = 3;
/// Below this, computing is as fast as reading a table.
constexpr std::uint32_t least_cost_for_table = 20;
constexpr std::size_t most_for_tables = 32 * mebibyte;

std::size_t hash_of(const scalar& expression, std::span<graph_node* const> operands) {
  std::size_t hash =
      std::hash<std::string>()(expression.is_constant() ? expression.constant.bytes : expression.function);
  const auto mix = [&](std::size_t part) { hash = (hash ^ part ^ hash >> 29) * 0x9E3779B97F4A7C15; };
  mix(static_cast<std::size_t>(expression.kind) << 8 | static_cast<std::size_t>(expression.called));
  mix(expression.column);
  mix(static_cast<std::size_t>(expression.constant.exact));
  mix(std::bit_cast<std::size_t>(expression.constant.real));
  for (const graph_node* operand : operands) mix(std::bit_cast<std::size_t>(operand));
  return hash;
}

bool is_same_but_for_operands(const scalar& left, const scalar& right) {
  return left.kind == right.kind && left.type == right.type && left.column == right.column &&
         left.constant == right.constant && left.called == right.called && left.function == right.function &&
         left.compared_by == right.compared_by;
}

/// An IN whose members are not all constants, as an OR.
scalar as_disjunction(const scalar& in_list) {
  const scalar& tested = in_list.operands[0];
  scalar either{scalar_kind::disjunction, in_list.type, {{scalar_kind::in_list, in_list.type, {tested}}}};
  for (const scalar& member : std::span(in_list.operands).subspan(1)) {
    if (member.is_constant()) {
      either.operands[0].operands.push_back(member);
    } else {
      either.operands.push_back({scalar_kind::comparison, in_list.type, {tested, member}});
    }
  }
  if (either.operands[0].operands.size() == 1) either.operands.erase(either.operands.begin());
  return either;
}

std::uint32_t cost_with_inputs(const graph_node& node, std::uint32_t graph_node::* cost) {
  std::uint32_t total = own_cost(*node.expression);
  for (const graph_node* input : node.inputs) total = std::min(highest_cost, total + input->*cost);
  return total;
}

}  // namespace

graph_node& expression_graph::add(const scalar& expression) {
  std::span<const scalar> parts = expression.operands;
  if (expression.kind == scalar_kind::in_list &&
      !std::ranges::all_of(parts.subspan(1), &scalar::is_constant)) {
    return add_owned(as_disjunction(expression));
  }
  // A list may be long, so its constants get no nodes.
  const bool is_list = is_one_of(expression.kind, scalar_kind::in_list, scalar_kind::lookup);
  if (is_list || expression.is_constant()) parts = parts.first(is_list ? 1 : 0);
  std::vector<graph_node*> operands;
  operands.reserve(parts.size());
  for (const scalar& part : parts) operands.push_back(&add(part));
  std::size_t hash = hash_of(expression, operands);
  if (is_list) hash += hash_of(expression.operands.back(), {});
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    const auto& [node, its_operands] = known->second;
    if (its_operands == operands && is_same_but_for_operands(*node->expression, expression) &&
        (!is_list || node->expression->operands == expression.operands)) {
      return *node;
    }
  }
  graph_node& added = add_new(expression, operands);
  if (!added.is_volatile) by_hash_.emplace(hash, std::pair(&added, std::move(operands)));
  return added;
}

graph_node& expression_graph::add_owned(scalar expression) {
  return add(owned_.emplace_back(std::move(expression)));
}

graph_node& expression_graph::add_new(const scalar& expression, std::vector<graph_node*> operands) {
  graph_node& node = nodes_.emplace_back(graph_node{&expression, std::move(operands)});
  if (expression.is_column()) node.only_column = expression.column;
  node.is_volatile = is_volatile_itself(expression);
  node.may_loop = may_loop_itself(expression);
  for (const graph_node* input : node.inputs) {
    node.is_volatile |= input->is_volatile;
    node.can_fail |= input->can_fail;
    node.may_loop |= input->may_loop;
    if (input->only_column == graph_node::no_column || input->only_column == node.only_column) continue;
    node.only_column =
        node.only_column == graph_node::no_column ? input->only_column : graph_node::several_columns;
  }
  // A call on constants has usually been folded, unless it fails.
  if (expression.kind == scalar_kind::call && !node.can_fail)
    node.can_fail = node.is_constant() || can_fail_itself(expression);
  if (!node.is_constant()) node.cost = node.full_cost = cost_with_inputs(node, &graph_node::full_cost);
  return node;
}

frame& expression_graph::frame_at(std::size_t depth) {
  if (depth == frames_.size()) frames_.push_back(std::make_unique<frame>());
  frame& made = *frames_[depth];
  made.id = ++last_frame_;
  made.buffers_used = 0;
  return made;
}

frame& expression_graph::start(vectors::chunk& rows) {
  texts_.start_chunk();
  frame& whole = frame_at(0);
  whole.columns = &rows;
  return whole;
}

frame& expression_graph::narrow(frame& parent, vectors::row_list picked) {
  std::size_t depth = 1;
  for (const frame* outer = parent.parent; outer != nullptr; outer = outer->parent) ++depth;
  frame& part = frame_at(depth);
  part.parent = &parent;
  part.picked = picked;
  part.selection.select(*parent.columns, picked);
  part.columns = &part.selection;
  return part;
}

/// The node's result for the rows of `within`, if it has been computed there or further out.
std::optional<column> expression_graph::recall(const graph_node& node, frame& rows, const frame& within) {
  if (node.computed_in == within.id) return node.result;
  const auto outer = within.parent != nullptr ? recall(node, rows, *within.parent) : std::nullopt;
  if (!outer) return std::nullopt;
  if (rows.buffers_used == rows.buffers.size()) rows.buffers.emplace_back();
  return vectors::gather(*outer, within.picked, rows.buffers[rows.buffers_used++]);
}

std::optional<column> expression_graph::look_up(graph_node& node, frame& rows) {
  if (!uses_tables_ || node.only_column >= rows.columns->width() || node.is_volatile || node.may_loop) {
    return std::nullopt;
  }
  const column& outline = rows.columns->outline(node.only_column);
  const bool is_cheap = node.full_cost < least_cost_for_table;
  const bool is_suited = outline.coded != nullptr
                             ? !is_cheap || node.expression->type.id == type_id::bit ||
                                   outline.coded->entries.held == layout::bytes
                             : !is_cheap && !outline.is_constant && vectors::holds_integers(outline.held);
  if (!is_suited) return std::nullopt;
  if (!node.table) node.table = std::make_shared<value_table>(*node.expression, node.only_column);
  table_memory_ -= node.table->memory();
  const bool is_ready =
      node.table->prepare(outline, rows.rows(), most_for_tables - std::min(table_memory_, most_for_tables));
  table_memory_ += node.table->memory();
  if (!is_ready) return std::nullopt;
  node.cost = cost_of_look_up;
  return node.table->look_up((*rows.columns)[node.only_column], rows.rows());
}

column expression_graph::compute(graph_node& node, frame& rows) {
  if (!node.how) node.how = make_computation(*this, node);
  const std::size_t opened = texts_.open(node);
  const column computed = texts_.close(opened, node.how->run(*this, rows), rows.rows());
  if (!node.is_constant()) node.cost = cost_with_inputs(node, &graph_node::cost);
  return computed;
}

column expression_graph::keep_constant(graph_node& node, frame& rows) {
  const scalar& expression = *node.expression;
  value computed;
  if (!expression.is_constant()) {
    frame& one_row = narrow(rows, vectors::first_rows(1));
    frame_for_constant_ = one_row.id;
    vectors::read_value(compute(node, one_row), 0, computed);
  }
  const value& known = expression.is_constant() ? expression.constant : computed;
  texts_.add_constant(known.bytes.size());
  node.constant = std::make_unique<vectors::constant_column>(known, expression.type.held_as());
  return node.constant->view();
}

column expression_graph::evaluate(graph_node& node, frame& rows) {
  const scalar& expression = *node.expression;
  if (expression.is_column()) {
    if (expression.column < rows.columns->width()) return (*rows.columns)[expression.column];
    fail(errc::internal, "An expression reads column {} of {}.", expression.column, rows.columns->width());
  }
  if (node.constant) return node.constant->view();
  // The parts of a constant are not wanted again, so they are freed as other results are.
  if (expression.is_constant() || (node.is_constant() && rows.id != frame_for_constant_))
    return keep_constant(node, rows);
  if (const auto known = recall(node, rows, rows)) return *known;
  const auto found = look_up(node, rows);
  node.result = found ? *found : compute(node, rows);
  node.computed_in = rows.id;
  return node.result;
}

std::optional<column> expression_graph::evaluate_with_spare_rows(graph_node& node, frame& rows,
                                                                 std::size_t wanted) {
  if (wanted == rows.rows() || node.is_constant() || node.computed_in == rows.id) return evaluate(node, rows);
  if (node.may_loop || node.has_failed_on_spare_rows || is_worth_narrowing(node.cost, rows.rows(), wanted)) {
    return std::nullopt;
  }
  try {
    return evaluate(node, rows);
  } catch (const failure&) {
    // Most arithmetic could overflow and never does. If a wanted row fails, it will again.
    node.has_failed_on_spare_rows = true;
    return std::nullopt;
  }
}

}  // namespace sixty::functions
