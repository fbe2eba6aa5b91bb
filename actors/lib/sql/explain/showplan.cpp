#include "actors/lib/sql/explain/showplan.hpp"

#include <pugixml.hpp>
#include <sstream>

#include "actors/lib/sql/explain/xml_text.hpp"
#include "actors/lib/sql/placement/scalar_writer.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::explain {
namespace {

/// Costs only compare a plan's operators with each other. Each pays for the bytes that it gives.
constexpr double cost_of_byte = 1e-6;
constexpr double cost_of_moved_byte = 1e-5;

struct operator_names {
  const char* element;
  const char* physical;
  const char* logical;
};

operator_names names_of(const op::move& move) {
  const bool is_from_control = move.source_node == control_node;
  switch (move.kind) {
    case op::move_kind::gather: return {"Move", "Compute To Control Node", "Move"};
    case op::move_kind::deal: return {"Move", "Single Source Round Robin Move", "Move"};
    case op::move_kind::broadcast:
      return {"Move", is_from_control ? "Control To Compute Nodes" : "Broadcast", "Move"};
    default: return {"Move", move.source_node && !is_from_control ? "Trim" : "Shuffle", "Move"};
  }
}

operator_names names_of(const relation& rows) {
  // By join_kind.
  constexpr std::array joins{"Inner Join",          "Left Outer Join", "Full Outer Join", "Left Semi Join",
                             "Left Anti Semi Join", "Left Semi Join",  "Left Outer Join"};
  if (const auto* move = rows.as<op::move>()) return names_of(*move);
  if (const auto* join = rows.as<op::join>())
    return {"Join", "Join", joins.at(static_cast<std::size_t>(join->kind))};
  if (rows.as<op::scan>() != nullptr) return {"Get", "Get", "Get"};
  if (rows.as<op::filter>() != nullptr) return {"Filter", "Filter", "Filter"};
  if (rows.as<op::aggregate>() != nullptr) return {"GbAgg", "GbAgg", "GbAgg"};
  if (rows.as<op::window>() != nullptr) return {"WindowAggregate", "Window Aggregate", "Window Aggregate"};
  if (rows.as<op::top>() != nullptr) return {"Top", "Top", "Top"};
  if (rows.as<op::union_all>() != nullptr && rows.inputs.size() > 1)
    return {"UnionAll", "Union All", "Union All"};
  if (rows.as<op::expand>() != nullptr) return {"Generic", "Table-valued function", "Table-valued function"};
  if (rows.as<op::shared>() != nullptr) return {"Generic", "Table Spool", "Eager Spool"};
  if (rows.inputs.empty()) return {"ConstTableGet", "Constant Table Get", "Constant Table Get"};
  return {"Project", "Project", "Project"};
}

void set_text(pugi::xml_node element, const char* name, std::string_view text) {
  element.append_attribute(name) = fit_for_xml(text).c_str();
}

void set_figure(pugi::xml_node element, const char* name, double figure) {
  set_text(element, name, fmt::format("{:g}", std::min(figure, 1e30)));
}

class plan_writer {
 public:
  explicit plan_writer(const placer::query_planner& planner)
      : guess_(planner.guess()), scalars_(planner.types()) {}

  /// Gives the cost of the operator and all beneath it.
  double add(pugi::xml_node parent, const relation_ptr& rows) {
    const operator_names names = names_of(*rows);
    const auto* move = rows->as<op::move>();
    const double count = move != nullptr ? move->expected_rows : guess_.rows_of(rows);
    const double width = guess_.row_width(*rows);
    const double own = count * width * (move != nullptr ? cost_of_moved_byte : cost_of_byte);
    pugi::xml_node node = parent.append_child("RelOp");
    node.append_attribute("NodeId") = next_id_++;
    set_text(node, "PhysicalOp", names.physical);
    set_text(node, "LogicalOp", names.logical);
    set_figure(node, "EstimateRows", count);
    set_figure(node, "AvgRowSize", width);
    set_figure(node, "EstimateCPU", own);
    for (const char* name : {"EstimateIO", "EstimateRebinds", "EstimateRewinds", "Parallel"})
      set_text(node, name, "0");
    add_columns(node, "OutputList", {rows->columns.begin(), rows->columns.end()});
    const pugi::xml_node details = node.append_child(names.element);
    add_details(details, *rows);
    double cost = own;
    // Rows that are shared are computed once, and shown where they are first read.
    if (rows->as<op::shared>() == nullptr || shown_.insert(rows->inputs[0].get()).second) {
      for (const auto& input : rows->inputs) cost += add(details, input);
    }
    if (const auto* filter = rows->as<op::filter>()) add_predicate(details, filter->conditions);
    set_figure(node, "EstimatedTotalSubtreeCost", cost);
    return cost;
  }

 private:
  void add_columns(pugi::xml_node parent, const char* name, const column_list& columns) const {
    pugi::xml_node list = parent.append_child(name);
    for (const column_id id : columns) {
      set_text(list.append_child("ColumnReference"), "Column", bracketed(scalars_.types().name_of(id)));
    }
  }

  void add_predicate(pugi::xml_node parent, const std::vector<scalar>& conditions) const {
    std::vector<std::string> tests;
    tests.reserve(conditions.size());
    for (const auto& each : conditions) tests.push_back(scalars_.write(each));
    const std::string text = join(tests, " AND ");
    pugi::xml_node test = parent.append_child("Predicate").append_child("ScalarOperator");
    set_text(test, "ScalarString", text);
    // The schema wants a tree of some kind, though tools show only the text.
    set_text(test.append_child("Const"), "ConstValue", text);
  }

  /// Those that come before its inputs.
  void add_details(pugi::xml_node details, const relation& rows) const {
    if (const auto* scan = rows.as<op::scan>()) {
      const table_definition& table = scan->table->definition;
      details.append_attribute("IsHashDistributed") = !table.hash_columns.empty();
      details.append_attribute("IsReplicated") = table.distribution == distribution_kind::replicate;
      details.append_attribute("IsRoundRobin") = table.distribution == distribution_kind::round_robin;
      set_figure(details.parent(), "TableCardinality", static_cast<double>(scan->table->rows));
      pugi::xml_node output = details.append_child("OutputColumns");
      set_text(output.append_child("Object"), "Table", bracketed(table.name));
    } else if (const auto* move = rows.as<op::move>(); move != nullptr && !move->keys.empty()) {
      add_columns(details, "DistributionKey", move->keys);
    } else if (const auto* groups = rows.as<op::aggregate>()) {
      set_text(details, "AggType", groups->is_partial ? "Local" : "Global");
      add_columns(details, "GroupBy", groups->keys);
    } else if (const auto* join = rows.as<op::join>(); join != nullptr && !join->conditions.empty()) {
      add_predicate(details, join->conditions);
    } else if (rows.as<op::filter>() != nullptr) {
      details.append_attribute("StartupExpression") = false;
    }
  }

  const optimizer::estimates& guess_;
  placer::scalar_writer scalars_;
  int next_id_ = 0;
  std::set<const relation*> shown_;
};

}  // namespace

std::string showplan_xml(binder::bound_query query, std::string_view statement, const cluster_shape& shape) {
  const placer::query_planner planner(std::move(query), shape);
  pugi::xml_document xml;
  pugi::xml_node root = xml.append_child("ShowPlanXML");
  set_text(root, "xmlns", "http://schemas.microsoft.com/sqlserver/2004/07/showplan");
  set_text(root, "Version", "1.539");
  set_text(root, "Build", "12.0.2000.8");
  pugi::xml_node shown = root.append_child("BatchSequence")
                             .append_child("Batch")
                             .append_child("Statements")
                             .append_child("StmtSimple");
  const auto& target = planner.outline().target;
  set_text(shown, "StatementText", statement);
  set_text(shown, "StatementId", "1");
  set_text(shown, "StatementType", !target ? "SELECT" : target->marks_rows ? "MERGE" : "INSERT");
  set_figure(shown, "StatementEstRows", planner.rows().rows);
  set_figure(shown, "StatementSubTreeCost",
             plan_writer(planner).add(shown.append_child("QueryPlan"), planner.rows().root));
  std::ostringstream text;
  xml.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return std::move(text).str();
}

}  // namespace sixty::sql::explain
