#include "actors/lib/advisor/workload.hpp"

#include "actors/lib/sql/binder/assignments.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/placement/plan.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/words.hpp"

namespace sixty::advisor {
namespace {

constexpr std::size_t most_queries = 200;

struct repeated_request {
  const request_record* latest = nullptr;
  std::uint64_t runs = 0;
  std::int64_t ticks = 0;
};

sql::binder::bound_query bind_again(const request_record& request, const sql::binder::object_names& objects,
                                    std::int64_t now) {
  sql::binder::variable_map variables;
  std::vector<std::string> declarations;
  for (const auto& [name, type_name, text] : request.variables) {
    tsql::token_stream tokens(type_name);
    const sql_type type =
        sql::binder::resolve_type(tsql::parse_type_name(tokens), 1, objects.default_collation());
    variables[name_key(name)] = sql::make_constant(text ? values::value_spelt(*text, type) : value(), type);
    declarations.push_back(fmt::format("{} {}", name, type_name));
  }
  const tsql::script code = tsql::parse_batch(request.command, join(declarations, ", "));
  auto written = std::get<tsql::query_statement>(code.instructions.at(0).what);
  written.outputs.clear();
  using destination = tsql::query_statement::destination;
  if (written.to == destination::variables) {
    written = {sql::binder::split_assignments(written.body).rows, written.options};
  }
  // The table that it made may be there by now, and is not the advisor's to lay out.
  if (written.to == destination::new_table) written.to = destination::client;
  return sql::binder::bind_statement(written, objects, {.now = now, .variables = &variables});
}

/// Finds the stored columns on which a query joins and groups.
class key_finder {
 public:
  explicit key_finder(recorded_query& query) : query_(query) {}

  void survey(const sql::relation& rows) {
    for (const auto& input : rows.inputs) survey(*input);
    if (const auto* scan = rows.as<sql::op::scan>()) add_scan(*scan);
    if (const auto* join = rows.as<sql::op::join>()) add_conditions(join->conditions);
    if (const auto* filter = rows.as<sql::op::filter>()) add_conditions(filter->conditions);
    if (const auto* aggregate = rows.as<sql::op::aggregate>()) add_groups(aggregate->keys);
    if (const auto* window = rows.as<sql::op::window>()) add_groups(window->partition);
    if (const auto* compute = rows.as<sql::op::compute>()) {
      for (const auto& [id, expression] : compute->columns) {
        if (const auto source = source_of(expression)) sources_[id] = *source;
      }
    }
  }

 private:
  void add_scan(const sql::op::scan& scan) {
    const table_definition& table = scan.table->definition;
    query_.tables.insert(table.id);
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      sources_[scan.columns[i]] = {table.id, table.columns[i].id};
    }
  }

  std::optional<table_column> source_of(const scalar& expression) const {
    if (expression.kind == scalar_kind::call && expression.operands.size() == 1) {
      return source_of(expression.operands[0]);
    }
    const auto found = expression.is_column() ? sources_.find(expression.column) : sources_.end();
    return found == sources_.end() ? std::nullopt : std::optional(found->second);
  }

  void add_conditions(const std::vector<scalar>& conditions) {
    for (const auto& each : conditions) {
      if (each.kind == scalar_kind::conjunction || each.kind == scalar_kind::disjunction) {
        add_conditions(each.operands);
      }
      if (each.kind != scalar_kind::comparison || each.compared_by != comparator::equal) continue;
      const auto left = source_of(each.operands[0]);
      const auto right = source_of(each.operands[1]);
      if (left && right) query_.joined.insert(std::minmax(*left, *right));
    }
  }

  void add_groups(const sql::column_list& keys) {
    for (const column_id key : keys) {
      if (sources_.contains(key)) query_.grouped.insert(sources_.at(key));
    }
  }

  recorded_query& query_;
  std::map<column_id, table_column> sources_;
};

sql::relation_ptr with_tables(const sql::relation_ptr& rows,
                              const std::map<object_id, table_ptr>& replacements) {
  auto copy = std::make_shared<sql::relation>(*rows);
  auto* scan = std::get_if<sql::op::scan>(&copy->node);
  if (scan != nullptr && replacements.contains(scan->table->definition.id)) {
    scan->table = replacements.at(scan->table->definition.id);
  }
  for (auto& input : copy->inputs) input = with_tables(input, replacements);
  return copy;
}

}  // namespace

std::vector<recorded_query> read_workload(const std::vector<request_ptr>& requests,
                                          const sql::binder::object_names& objects, std::int64_t now) {
  std::map<std::string_view, repeated_request> by_text;
  for (const auto& each : requests) {
    if (!each->can_replan || each->status != "Completed" ||
        each->database_id != objects.current_database().id) {
      continue;
    }
    repeated_request& repeated = by_text[each->command];
    repeated = {each.get(), repeated.runs + 1, repeated.ticks + each->ended - each->started};
  }
  std::vector<repeated_request> longest_first;
  longest_first.reserve(by_text.size());
  for (const auto& [text, each] : by_text) longest_first.push_back(each);
  std::ranges::stable_sort(longest_first, std::greater(), &repeated_request::ticks);

  std::vector<recorded_query> workload;
  for (const auto& each : longest_first) {
    recorded_query query{.runs = each.runs,
                         .seconds = static_cast<double>(each.ticks) / values::ticks_per_second};
    if (workload.size() == most_queries ||
        attempt([&] { query.bound = bind_again(*each.latest, objects, now); })) {
      continue;
    }
    key_finder(query).survey(*query.bound.select.root);
    if (query.bound.write) query.tables.insert(query.bound.write->table->definition.id);
    const auto is_as_it_was = [&](const table_use& use) {
      const table_ptr table = table_with_id(objects.view(), use.id);
      return table && table->definition.distribution_text() == use.distribution;
    };
    query.measured_bytes =
        std::ranges::all_of(each.latest->tables, is_as_it_was) ? each.latest->bytes_moved() : 0;
    workload.push_back(std::move(query));
  }
  return workload;
}

double estimate_movement(const sql::binder::bound_query& query,
                         const std::map<object_id, table_ptr>& replacements, const cluster_shape& shape) {
  sql::binder::bound_query changed = query;
  changed.select.root = with_tables(query.select.root, replacements);
  if (changed.write && replacements.contains(changed.write->table->definition.id)) {
    changed.write->table = replacements.at(changed.write->table->definition.id);
  }
  double bytes = 0;
  for (const auto& step : sql::explain::plan_query(std::move(changed), shape).shown) {
    bytes += step.is_move ? static_cast<double>(step.estimated_bytes) : 0;
  }
  return bytes;
}

}  // namespace sixty::advisor
