#include "actors/lib/sql/placement/planning.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/carry_tests.hpp"
#include "actors/lib/sql/placement/place_aggregate.hpp"

namespace sixty::sql::placer {
namespace {

/// In bytes: a step takes a little time however few rows it moves.
constexpr double cost_of_a_step = 10'000;

placed moved(const planning& context, const placed& input, op::move how, placement after, double copies) {
  how.source_node = input.where.sole_node();
  how.expected_rows = input.rows;
  const double bytes = input.rows * context.guess.row_width(*input.root) * copies;
  return {make_relation(std::move(how), {input.root}), std::move(after), input.rows,
          input.cost + bytes + cost_of_a_step};
}

}  // namespace

placed planning::shuffle(const placed& input, const std::vector<column_id>& keys) const {
  placement hashed{placement::kind::hashed};
  for (const column_id key : keys) hashed.keys.push_back({key});
  add_equal_columns(hashed, *input.root);
  return moved(*this, input, {op::move_kind::shuffle, keys}, std::move(hashed), 1);
}

placed planning::broadcast(const placed& input) const {
  return moved(*this, input, {op::move_kind::broadcast}, {placement::kind::replicated},
               std::max(shape.nodes, 2U));
}

placed planning::gather(const placed& input) const {
  if (!input.where.is_distributed()) return {input.root, {placement::kind::gathered}, input.rows, input.cost};
  // One node then does all the work, which costs more than the bytes do.
  return moved(*this, input, {op::move_kind::gather}, {placement::kind::gathered}, 4.0 * shape.nodes);
}

placed planning::deal(const placed& input) const {
  return moved(*this, input, {op::move_kind::deal}, {placement::kind::scattered}, 1);
}

placed planning::filter(placed input, std::vector<scalar> conditions) const {
  if (conditions.empty()) return input;
  if (std::ranges::any_of(conditions, is_volatile) && !input.where.is_distributed()) input = gather(input);
  input.root = with_filter(input.root, std::move(conditions));
  input.rows = guess.rows_of(input.root);
  return input;
}

placement planning::placement_of(const op::scan& scan) const {
  const table_definition& table = scan.table->definition;
  if (table.distribution == distribution_kind::replicate) {
    return {placement::kind::replicated, {}, shape.node_of(home_of(*scan.table, shape))};
  }
  placement where{table.hash_columns.empty() ? placement::kind::scattered : placement::kind::hashed};
  for (const std::int32_t id : table.hash_columns)
    where.keys.push_back({scan.columns[table.position_of(id)]});
  return where;
}

column_list planning::spreading_keys(const column_list& keys, const relation_ptr& rows) const {
  constexpr double largest_share = 0.05;
  const double plenty = 20.0 * shape.distributions;
  const optimizer::profile& among = guess.profile_of(rows);
  // A number is cheaper to hash than a text.
  const auto merit = [&](column_id key) {
    const optimizer::column_profile column = among.of(key);
    const bool is_even = column.is_counted && column.distinct >= plenty &&
                         guess.heaviest(types.reference(key)).share <= largest_share;
    return std::tuple(is_even, types[key].held_as() != layout::bytes, column.distinct);
  };
  if (keys.size() < 2) return keys;
  const column_id best = std::ranges::max(keys, {}, merit);
  return std::get<0>(merit(best)) ? column_list{best} : keys;
}

void add_equal_columns(placement& where, const relation& rows) {
  if (where.keys.empty()) return;
  optimizer::known_facts facts;
  facts.add(rows);
  for (auto& alike : where.keys) {
    for (std::size_t before = 0; std::exchange(before, alike.size()) != alike.size();) {
      for (const scalar* equal : facts.equalities()) {
        const auto first = hashed_column(equal->operands[0]);
        const auto second = hashed_column(equal->operands[1]);
        if (first && second && (alike.contains(*first) || alike.contains(*second)))
          alike.insert({*first, *second});
      }
    }
  }
}

bool has_volatile(const relation& node) {
  if (const auto* compute = node.as<op::compute>()) {
    return std::ranges::any_of(compute->columns, [](const auto& each) { return is_volatile(each.second); });
  }
  if (const auto* join = node.as<op::join>()) return std::ranges::any_of(join->conditions, is_volatile);
  const auto* filter = node.as<op::filter>();
  return filter != nullptr && std::ranges::any_of(filter->conditions, is_volatile);
}

bool is_repeatable(const relation& rows, const column_types& types) {
  if (rows.as<op::shared>() != nullptr) return true;
  const auto* aggregate = rows.as<op::aggregate>();
  return rows.as<op::top>() == nullptr && rows.as<op::window>() == nullptr && !has_volatile(rows) &&
         (aggregate == nullptr || !depends_on_order(*aggregate, types)) &&
         std::ranges::all_of(rows.inputs, [&](const auto& input) { return is_repeatable(*input, types); });
}

relation_ptr readable_again(const relation_ptr& rows, const column_types& types) {
  constexpr std::size_t largest_copied = 3;
  if (rows->size <= largest_copied && is_repeatable(*rows, types)) return rows;
  const column_list columns(rows->columns.begin(), rows->columns.end());
  return make_relation(op::shared{columns, columns}, {rows});
}

double rows_scanned_by(const relation& rows, const optimizer::estimates& guess) {
  if (rows.as<op::shared>() != nullptr) return guess.rows_of(rows.inputs[0]);
  const auto* scan = rows.as<op::scan>();
  double total = scan != nullptr ? static_cast<double>(scan->table->rows) : 0;
  for (const auto& input : rows.inputs) total += rows_scanned_by(*input, guess);
  return total;
}

distribution_id home_of(const table_version& table, const cluster_shape& shape) {
  const auto largest =
      std::ranges::max_element(table.segments, {}, [](const auto& each) { return each->file.bytes; });
  return largest != table.segments.end() ? (*largest)->file.distribution : shape.distributions;
}

}  // namespace sixty::sql::placer
