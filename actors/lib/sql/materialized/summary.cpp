#include "actors/lib/sql/materialized/summary.hpp"

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/optimizer/renaming.hpp"
#include "actors/lib/sql/optimizer/rewrite.hpp"

namespace sixty::sql::materialized {
namespace {

/// Views within views could double an expression at each level.
constexpr std::size_t largest_expression = 2000;

class summarizer {
 public:
  void take(const relation_ptr& rows) {
    const auto* join = rows->as<op::join>();
    const auto* filter = rows->as<op::filter>();
    const auto* compute = rows->as<op::compute>();
    if (filter == nullptr && compute == nullptr && (join == nullptr || join->kind != op::join_kind::inner)) {
      if (const auto* scan = rows->as<op::scan>()) note_never_null(*scan);
      return made.leaves.push_back(rows);
    }
    for (const auto& input : rows->inputs) take(input);
    if (compute != nullptr) {
      for (const auto& [id, expression] : compute->columns) meanings_[id] = spelt_out(expression);
      return;
    }
    for (const auto& each : join != nullptr ? join->conditions : filter->conditions)
      made.conditions.push_back(spelt_out(each));
  }

  scalar spelt_out(const scalar& expression) {
    scalar whole = optimizer::with_columns_replaced(optimizer::renamed(expression, {}),
                                                    [&](const scalar& column) -> std::optional<scalar> {
                                                      const auto found = meanings_.find(column.column);
                                                      if (found == meanings_.end() || !is_possible)
                                                        return std::nullopt;
                                                      // The reference may have a collation of its own.
                                                      is_possible = found->second.type == column.type;
                                                      return found->second;
                                                    });
    is_possible &= whole.size <= largest_expression && !is_volatile(whole);
    return whole;
  }

  summary::call call_for(const aggregate_call& call, const column_types& types) {
    is_possible &= call.function != aggregate_function::string_agg && call.arguments.size() <= 1;
    summary::call own{call.function, std::nullopt, types[call.result], call.distinct};
    if (!call.arguments.empty()) own.argument = spelt_out(types.reference(call.arguments[0]));
    const bool counts_all = own.function == aggregate_function::count && !own.distinct &&
                            own.argument->is_column() && never_null_.contains(own.argument->column);
    return counts_all ? summary::call{.type = own.type} : own;
  }

  summary made;
  bool is_possible = true;

 private:
  void note_never_null(const op::scan& scan) {
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      if (!scan.table->definition.columns[i].nullable) never_null_.insert(scan.columns[i]);
    }
  }

  std::map<column_id, scalar> meanings_;
  column_set never_null_;
};

}  // namespace

std::optional<summary> summarize(const relation& grouping, const column_types& types) {
  const auto* aggregate = grouping.as<op::aggregate>();
  if (aggregate == nullptr || !grouping.outer.empty()) return std::nullopt;
  summarizer reader;
  reader.take(grouping.inputs[0]);
  for (const column_id key : aggregate->keys)
    reader.made.keys.push_back(reader.spelt_out(types.reference(key)));
  for (const auto& call : aggregate->calls) reader.made.calls.push_back(reader.call_for(call, types));
  return reader.is_possible ? std::optional(std::move(reader.made)) : std::nullopt;
}

double estimated_rows(bound_select select, column_types types) {
  optimizer::rewrite(select, types);
  return optimizer::estimates(select, types).rows_of(select.root);
}

}  // namespace sixty::sql::materialized
