#include "actors/lib/sql/explain/explain.hpp"

#include <fmt/core.h>

#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "actors/lib/sql/explain/plan_tree.hpp"
#include "actors/lib/sql/explain/xml_text.hpp"
#include "actors/lib/sql/placement/scalar_writer.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::explain {
namespace {

// Nominal milliseconds for a byte, as in PDW's plans.
constexpr double copy_cost = 0.00024;
constexpr double shuffle_cost = 0.000032;

pugi::xml_node add_element(pugi::xml_node parent, const char* name, std::string_view text) {
  pugi::xml_node element = parent.append_child(name);
  element.text() = fit_for_xml(text).c_str();
  return element;
}

void add_figure(pugi::xml_node element, const char* name, double figure) {
  element.append_attribute(name) = fmt::format("{:g}", figure).c_str();
}

pugi::xml_node add_location(pugi::xml_node operation, const char* where) {
  pugi::xml_node location = operation.append_child("location");
  location.append_attribute("distribution") = where;
  return location;
}

const char* site_of(std::optional<node_id> sole_node) {
  return !sole_node ? "AllDistributions" : *sole_node == control_node ? "Control" : "ComputeNode";
}

const char* destination_of(const op::move& move) {
  return move.kind == op::move_kind::gather      ? "Control"
         : move.kind == op::move_kind::broadcast ? "AllComputeNodes"
                                                 : "AllDistributions";
}

double row_size(const placer::planned_step& step) {
  constexpr std::int32_t longest_guess = 50;
  double size = 0;
  for (const auto& type : step.types) {
    const std::int32_t length = type.is_max()      ? longest_guess
                                : type.length == 0 ? 16
                                                   : std::min(type.length, longest_guess);
    size += type.held_as() == layout::bytes ? length : static_cast<double>(width_of(type.held_as()));
  }
  return size;
}

class document {
 public:
  document(std::string_view statement, const cluster_shape& shape) {
    pugi::xml_node declaration = xml_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "utf-8";
    pugi::xml_node query = xml_.append_child("dsql_query");
    query.append_attribute("number_nodes") = shape.nodes;
    query.append_attribute("number_distributions") = shape.distributions;
    query.append_attribute("number_distributions_per_node") =
        (shape.distributions + shape.nodes - 1) / shape.nodes;
    add_element(query, "sql", statement);
    operations_ = query.append_child("dsql_operations");
  }

  void add_suggestions(const std::vector<std::string>& views) {
    constexpr const char* name = "materialized_view_candidates";
    const pugi::xml_node list = operations_.parent().insert_child_before(name, operations_);
    for (const auto& each : views) add_element(list, name, each).append_attribute("with_constants") = "False";
  }

  void add_step(const placer::query_plan& plan, std::size_t index) {
    const placer::planned_step& step = plan.steps[index];
    const bool is_last = index + 1 == plan.steps.size();
    const std::string table =
        is_last && plan.target ? bracketed(plan.target->table->definition.name) : temporary(index);
    if (!is_last) {
      // Moved rows stand where PDW has a temporary table, and these steps are when they are given room and
      // freed.
      if (step.move->kind != op::move_kind::gather) {
        add_element(add("RND_ID"), "identifier", table.substr(1, table.size() - 2));
      }
      add_statement(destination_of(*step.move), "false",
                    fmt::format("CREATE TABLE {} ({})", table, declarations(step)));
    }
    if (step.move) {
      add_move(step, table);
    } else if (plan.target) {
      add_statement(
          "AllDistributions", "true",
          fmt::format("{} {} {}", plan.target->marks_rows ? "MERGE INTO" : "INSERT INTO", table, step.sql));
    } else {
      const pugi::xml_node operation = add("RETURN");
      add_location(operation, site_of(step.sole_node));
      add_element(operation, "select", step.sql);
    }
    for (const std::uint32_t feeder : step.feeders) {
      if (is_read_after(plan, feeder, index)) continue;
      add_statement(destination_of(*plan.steps[feeder].move), "false", "DROP TABLE " + temporary(feeder));
    }
  }

  std::string finish(bool is_fused) {
    add_figure(operations_, "total_cost", cost_);
    operations_.append_attribute("total_number_operations") =
        std::distance(operations_.begin(), operations_.end());
    if (is_fused) {
      operations_.parent()
          .append_child(pugi::node_comment)
          .set_value(fmt::format(" {} ", fused_note).c_str());
    }
    std::ostringstream text;
    xml_.save(text, "  ");
    return std::string(trim(text.view()));
  }

 private:
  static std::string temporary(std::size_t index) { return fmt::format("[TEMP_ID_{}]", index + 1); }

  static std::string declarations(const placer::planned_step& step) {
    std::vector<std::string> columns;
    columns.reserve(step.column_names.size());
    for (std::size_t i = 0; i < step.column_names.size(); ++i) {
      columns.push_back(bracketed(step.column_names[i]) + " " + ascii_upper(step.types[i].name()));
    }
    return join(columns, ", ");
  }

  pugi::xml_node add(std::string_view type) {
    pugi::xml_node operation = operations_.append_child("dsql_operation");
    operation.append_attribute("operation_type") = std::string(type).c_str();
    return operation;
  }

  void add_statement(const char* where, const char* permanent, const std::string& sql) {
    pugi::xml_node operation = add("ON");
    add_location(operation, where).prepend_attribute("permanent") = permanent;
    add_element(operation.append_child("sql_operations"), "sql_operation", sql).append_attribute("type") =
        "statement";
  }

  void add_move(const placer::planned_step& step, const std::string& table) {
    const op::move& move = *step.move;
    const bool is_gather = move.kind == op::move_kind::gather;
    const double cost = row_size(step) * move.expected_rows *
                        (is_gather || move.kind == op::move_kind::broadcast ? copy_cost : shuffle_cost);
    cost_ += cost;
    pugi::xml_node operation = add(move_name(move.kind, step.sole_node));
    pugi::xml_node costs = operation.append_child("operation_cost");
    add_figure(costs, "cost", cost);
    add_figure(costs, "accumulative_cost", cost_);
    add_figure(costs, "average_rowsize", row_size(step));
    costs.append_attribute("output_rows") = fmt::format("{:.0f}", move.expected_rows).c_str();
    if (is_gather) add_location(operation, site_of(step.sole_node));
    add_element(operation, "source_statement", step.sql);
    if (is_gather) add_element(operation, "destination", "Control");
    add_element(operation, "destination_table", table);
    std::string keys;
    for (const std::uint32_t position : step.work.move->keys) keys += step.column_names[position] + ";";
    if (!keys.empty()) add_element(operation, "shuffle_columns", keys);
  }

  pugi::xml_document xml_;
  pugi::xml_node operations_;
  double cost_ = 0;
};

void add_keys_and_inputs(step_record& made, const placer::planned_step& step) {
  for (const std::uint32_t position : step.move ? step.work.move->keys : std::vector<std::uint32_t>()) {
    made.keys += (made.keys.empty() ? "" : ", ") + step.column_names[position];
  }
  made.inputs = step.feeders;
  made.tables = step.tables;
}

}  // namespace

std::string plan_xml(const placer::query_plan& plan, std::string_view statement, const cluster_shape& shape,
                     const std::optional<std::vector<std::string>>& suggested_views) {
  document shown(statement, shape);
  if (suggested_views) shown.add_suggestions(*suggested_views);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) shown.add_step(plan, i);
  return shown.finish(plan.fused_on && plan.steps.size() > 1);
}

std::vector<step_record> step_records(const placer::query_plan& plan, double last_rows,
                                      const cluster_shape& shape) {
  static const std::map<std::string_view, std::string> operations{
      {"PARTITION_MOVE", "PartitionMoveOperation"}, {"ROUND_ROBIN_MOVE", "RoundRobinMoveOperation"},
      {"MASTER_TABLE_MOVE", "MoveOperation"},       {"BROADCAST_MOVE", "BroadcastMoveOperation"},
      {"TRIM_MOVE", "TrimMoveOperation"},           {"SHUFFLE_MOVE", "ShuffleMoveOperation"}};
  std::vector<step_record> records;
  for (const auto& step : plan.steps) {
    const bool is_last = &step == &plan.steps.back();
    const double rows = std::min(step.move ? step.move->expected_rows : last_rows, 1e15);
    const double copies = step.move && step.move->kind == op::move_kind::broadcast ? shape.nodes : 1;
    step_record& made = records.emplace_back(step_record{
        .operation = step.move     ? operations.at(move_name(step.move->kind, step.sole_node))
                     : plan.target ? "OnOperation"
                                   : "ReturnOperation",
        .distribution_type =
            step.sole_node == control_node ? "Unspecified" : std::string(site_of(step.sole_node)),
        .command = std::string(text_prefix(step.sql, longest_command)),
        .is_move = step.move.has_value(),
        .is_fused = plan.fused_on && !is_last,
        .estimated_rows = static_cast<std::uint64_t>(std::llround(rows)),
        .estimated_bytes = static_cast<std::uint64_t>(std::min(rows * row_size(step) * copies, 1e18))});
    add_keys_and_inputs(made, step);
  }
  return records;
}

}  // namespace sixty::sql::explain
