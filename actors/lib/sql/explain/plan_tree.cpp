#include "actors/lib/sql/explain/plan_tree.hpp"

#include <cmath>
#include <map>

#include "actors/lib/sql/optimizer/folder_pruning.hpp"
#include "actors/lib/sql/placement/scalar_writer.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::explain {
namespace {

std::string_view reason_for(op::move_kind kind, const relation* consumer) {
  const bool is_join = consumer != nullptr && consumer->as<op::join>() != nullptr;
  if (consumer == nullptr) return "each row goes to the distribution that will store it";
  if (consumer->as<op::shared>() != nullptr)
    return "the rows are kept, since several parts of the query read them";
  if (kind == op::move_kind::deal) return "one node has these rows, and the others need their share";
  if (kind == op::move_kind::broadcast) return "with a copy on every node, the other side need not move";
  if (kind == op::move_kind::gather) {
    return is_join ? "one node can do this join with the least moving"
                   : "the next step needs all of the rows together";
  }
  if (is_join) return "matching rows have to meet, and this side is not hashed on the join's key";
  return consumer->as<op::window>() != nullptr
             ? "each partition's rows have to meet, and they are not hashed on its key"
             : "each group's rows have to meet, and they are not hashed on its key";
}

class tree_writer {
 public:
  tree_writer(const column_types& types, const cluster_shape& shape) : scalars_(types), shape_(shape) {}

  std::string describe(const op::move& move, std::optional<node_id> source, const relation* consumer) const {
    return fmt::format("{}{}, about {}: {}", move_name(move.kind, source), listed(" on ", move.keys),
                       counted(std::llround(std::min(move.expected_rows, 1e18)), "row"),
                       reason_for(move.kind, consumer));
  }

  void add(const relation& rows, const relation* consumer, const std::string& margin, bool is_last) {
    if (rows.as<op::compute>() != nullptr) return add(*rows.inputs[0], consumer, margin, is_last);
    if (rows.as<op::shared>() != nullptr) {
      const auto [entry, is_new] = shared_.emplace(rows.inputs[0].get(), shared_.size() + 1);
      lines.push_back(fmt::format("{}{}Shared rows {}{}", margin, is_last ? "└─ " : "├─ ", entry->second,
                                  is_new ? "" : ", again"));
      if (is_new) add(*rows.inputs[0], &rows, margin + (is_last ? "   " : "│  "), true);
      return;
    }
    const auto* move = rows.as<op::move>();
    lines.push_back(
        margin + (is_last ? "└─ " : "├─ ") +
        (move != nullptr ? describe(*move, move->source_node, consumer) : describe(rows, consumer)));
    for (const auto& input : rows.inputs) {
      add(*input, &rows, margin + (is_last ? "   " : "│  "), &input == &rows.inputs.back());
    }
  }

  std::vector<std::string> lines;

 private:
  std::string listed(std::string_view lead, const column_list& columns) const {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const column_id id : columns) names.push_back(bracketed(scalars_.types().name_of(id)));
    return names.empty() ? "" : std::string(lead) + join(names, ", ");
  }

  std::string listed(std::string_view lead, const std::vector<scalar>& conditions) {
    std::vector<std::string> tests;
    tests.reserve(conditions.size());
    for (const auto& condition : conditions) tests.push_back(scalars_.write(condition));
    return tests.empty() ? "" : std::string(lead) + join(tests, " AND ");
  }

  std::string describe(const op::scan& scan, const op::filter* filter) const {
    const table_definition& table = scan.table->definition;
    const std::vector<scalar> conditions = filter != nullptr ? filter->conditions : std::vector<scalar>();
    if (const auto& listing = scan.table->files) {
      return fmt::format("Scan {}, external: about {}, reading {} of {}", bracketed(table.name),
                         counted(scan.table->rows, "row"),
                         optimizer::files_to_read(scan, conditions).files.size(),
                         counted(listing->files.size(), "file"));
    }
    column_list keys;
    for (const std::int32_t id : table.hash_columns) keys.push_back(scan.columns[table.position_of(id)]);
    const std::string layout = table.distribution == distribution_kind::replicate ? "replicated"
                               : keys.empty() ? "round robin"
                                              : listed("hashed on ", keys);
    return fmt::format("Scan {}, {}: {}, reading {} of {}", bracketed(table.name), layout,
                       counted(scan.table->rows, "row"),
                       optimizer::segments_to_read(scan, conditions, shape_.distributions).size(),
                       counted(scan.table->segments.size(), "segment"));
  }

  std::string describe(const relation& rows, const relation* consumer) {
    constexpr std::array joins{"Inner", "Left", "Full", "Semi", "Anti", "Mark", "Single"};
    if (const auto* scan = rows.as<op::scan>()) {
      return describe(*scan, consumer != nullptr ? consumer->as<op::filter>() : nullptr);
    }
    if (const auto* values = rows.as<op::values>()) return "Values: " + counted(values->rows.rows, "row");
    if (const auto* filter = rows.as<op::filter>()) return listed("Filter ", filter->conditions);
    if (const auto* join = rows.as<op::join>()) {
      return joins.at(static_cast<std::size_t>(join->kind)) + (" join" + listed(" on ", join->conditions));
    }
    if (const auto* groups = rows.as<op::aggregate>()) {
      return (groups->is_partial ? "Partial aggregate" : "Aggregate") + listed(" by ", groups->keys);
    }
    if (const auto* window = rows.as<op::window>()) return "Window" + listed(" by ", window->partition);
    if (const auto* top = rows.as<op::top>()) {
      return top->limit ? "Top " + with_commas(*top->limit) : "Offset";
    }
    if (const auto* all = rows.as<op::union_all>()) return all->is_recursive ? "Recursion" : "Union all";
    if (rows.as<op::barrier>() != nullptr)
      return "Barrier: nothing above can fail for a row that the view hides";
    if (rows.as<op::expand>() != nullptr) return "Table function";
    return rows.as<op::previous_round>() != nullptr ? "The last round's rows" : "One row";
  }

  placer::scalar_writer scalars_;
  cluster_shape shape_;
  /// A number for each input of an op::shared that has been shown.
  std::map<const relation*, std::size_t> shared_;
};

}  // namespace

std::string_view move_name(op::move_kind kind, std::optional<node_id> source) {
  switch (kind) {
    case op::move_kind::gather: return "PARTITION_MOVE";
    case op::move_kind::deal: return "ROUND_ROBIN_MOVE";
    case op::move_kind::broadcast: return source == control_node ? "MASTER_TABLE_MOVE" : "BROADCAST_MOVE";
    default: return source && source != control_node ? "TRIM_MOVE" : "SHUFFLE_MOVE";
  }
}

std::vector<std::string> plan_as_tree(const placer::query_plan& plan, const relation& root,
                                      const column_types& types, const cluster_shape& shape) {
  tree_writer tree(types, shape);
  const placer::planned_step& last = plan.steps.back();
  tree.lines.push_back(plan.target ? (plan.target->marks_rows ? "Change " : "Write ") +
                                         bracketed(plan.target->table->definition.name)
                                   : "RETURN");
  if (last.move) tree.lines.push_back("└─ " + tree.describe(*last.move, last.sole_node, nullptr));
  tree.add(root, &root, last.move ? "   " : "", true);
  if (plan.fused_on && plan.steps.size() > 1) tree.lines.emplace_back(fused_note);
  return tree.lines;
}

}  // namespace sixty::sql::explain
