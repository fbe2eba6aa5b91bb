#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/binder/subqueries.hpp"
#include "actors/lib/sql/binder/windowing.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::binder {

/// What takes a clause's subqueries, aggregates and window functions. Where one is null, the clause may have
/// none.
struct clause_parts {
  subqueries* found = nullptr;
  grouping* groups = nullptr;
  windowing* windows = nullptr;
  /// For the queries of a user's function within an aggregate, which run before the rows are grouped.
  subqueries* ungrouped = nullptr;
  /// The operand of the nearest COLLATE around what is being bound.
  const tsql::expression* collated = nullptr;
};

/// Binds the expressions of one clause.
class expression_binder {
 public:
  expression_binder(const binding& context, const scope& names, clause_parts parts)
      : context_(context), names_(names), parts_(parts), rules_(context.objects.default_collation()) {}

  scalar bind_value(const tsql::expression& expression) const;
  std::vector<scalar> bind_values(const std::vector<tsql::expression>& expressions) const;
  /// Of COALESCE and ISNULL, each of which is wanted only if those before it are NULL.
  std::vector<scalar> bind_fallbacks(const std::vector<tsql::expression>& expressions) const;
  /// `is_negated` says that an odd number of NOTs stand above it.
  scalar bind_condition(const tsql::expression& expression, bool is_negated = false) const;

  const binding& context() const { return context_; }
  /// What * stands for.
  std::vector<scalar> bind_star(const tsql::expression& star) const;
  /// Columns of two collations may meet in an expression whose result a COLLATE takes. Gives them one.
  void settle_collations(const tsql::expression& expression, std::vector<scalar>& operands) const;

 private:
  scalar bind_column(const tsql::expression& expression) const;
  scalar bind_variable(const tsql::expression& expression) const;
  scalar bind_user_function(const tsql::expression& call) const;
  /// What a function returns from its instruction `next` on, with its variables as they are given.
  scalar bind_inlined(const tsql::module_definition& function, std::size_t next, variable_map variables,
                      std::uint32_t forks) const;
  scalar bind_unary(const tsql::expression& expression) const;
  scalar bind_cast(const tsql::expression& expression) const;
  scalar bind_collate(const tsql::expression& expression) const;
  scalar bind_case(const tsql::expression& expression) const;
  scalar guarding(const std::function<scalar()>& bind, const std::function<scalar()>& is_reached) const;
  scalar bind_like(const tsql::expression& expression) const;

  scalar bind_call(const tsql::expression& call) const;
  scalar bind_aggregate(const tsql::expression& call) const;
  scalar bind_window(const tsql::expression& call) const;
  scalar bind_grouping_flags(const tsql::expression& call) const;
  std::vector<scalar> bind_aggregated(const tsql::expression& call) const;
  std::vector<pending_order> bind_order(const std::vector<tsql::order_item>& items) const;

  bound_select bind_inner_query(const tsql::expression& expression) const;
  scalar bind_quantified(const tsql::expression& expression, bool is_negated) const;

  const binding& context_;
  const scope& names_;
  clause_parts parts_;
  collation rules_;
};

/// An expression that has no table and no subquery.
scalar bind_alone(const tsql::expression& expression, const binding& context);
value value_of(const tsql::expression& expression, const sql_type& type, const binding& context);

}  // namespace sixty::sql::binder
