#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/lib/sql/ir/scalar.hpp"
#include "actors/lib/sql/parser/stop_if_cancelled.hpp"
#include "actors/lib/sql/parser/syntax.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/snapshot.hpp"
#include "messages/plan/operators.hpp"

// The bound tree of a query. Nodes never change, so alternative plans can share them.
// A node passes on all of its inputs' columns, unless its comment says what it gives.
namespace sixty::sql {

struct relation;
using relation_ptr = std::shared_ptr<const relation>;
using column_list = std::vector<column_id>;

struct sort_key {
  column_id column = 0;
  bool descending = false;
};

struct aggregate_call {
  aggregate_function function = aggregate_function::count_rows;
  column_list arguments;
  /// An argument that has to be a constant: a separator or a fraction.
  std::optional<scalar> parameter;
  bool distinct = false;
  /// In a window, the window's order; otherwise that of WITHIN GROUP.
  std::vector<sort_key> order;
  std::optional<tsql::window_frame> frame;
  column_id result = 0;
  bool ignores_nulls = false;
};

/// The rule of placement that brought a join's or a grouping's rows together.
enum class plan_rule : std::uint8_t {
  none,
  one_node,
  colocated,
  broadcast_left,
  broadcast_right,
  shuffle_left,
  shuffle_right,
  shuffle_both,
  gather_both,
  reduce,
  spread_heavy_key,
  split_aggregate,
};

namespace op {

struct scan {
  table_ptr table;
  /// One for each of the table's columns.
  column_list columns;
  std::optional<column_id> row_id;
};

/// What a SELECT without FROM reads.
struct single_row {};

struct values {
  column_list columns;
  batch rows;
};

struct filter {
  std::vector<scalar> conditions;
};

struct compute {
  std::vector<std::pair<column_id, scalar>> columns;
};

/// Gives each row once for each of the rows that a table function packed into one of its columns.
struct expand {
  column_id packed = 0;
  column_id row = 0;
};

/// A right join is bound as a left join with its sides swapped. Semi and anti joins give only the left's
/// columns. A mark join gives those and `mark`. A single join is a left join in which a second partner is an
/// error.
enum class join_kind : std::uint8_t { inner, left, full, semi, anti, mark, single };
enum class join_hint : std::uint8_t { none, broadcast_right, shuffle, reduce };

struct join {
  join_kind kind = join_kind::inner;
  std::vector<scalar> conditions;
  join_hint hint = join_hint::none;
  plan_rule rule = plan_rule::none;
  /// A bit that is never NULL: whether the row has a partner.
  column_id mark = 0;
  /// As placement expects them.
  double left_rows = 1;
  double right_rows = 1;
};

/// Runs its second input for each row of its first, whose columns that may use.
struct apply {
  /// The first two add only `result`: whether there is a row, or the one row's `value`.
  enum class kind : std::uint8_t { exists, scalar, cross, outer };

  kind what = kind::exists;
  column_id result = 0;
  column_id value = 0;

  bool gives_right_columns() const { return what == kind::cross || what == kind::outer; }
};

/// Gives its keys and its calls' results.
struct aggregate {
  column_list keys;
  std::vector<aggregate_call> calls;
  /// Keys that are equal but spelt differently, such as 'a' and 'A', may be left apart, which is faster.
  bool is_partial = false;
  plan_rule rule = plan_rule::none;
  /// As placement expects them.
  double input_rows = 1;
  double groups = 1;
};

struct window {
  column_list partition;
  std::vector<aggregate_call> calls;
};

struct top {
  std::vector<sort_key> order;
  std::optional<std::int64_t> limit;
  std::int64_t offset = 0;
};

/// Gives `columns`, from each input's `sources`.
struct union_all {
  column_list columns;
  std::vector<column_list> sources;
  /// If so, the second input is run on the rows that it last gave, starting from the first's, until it gives
  /// none.
  bool is_recursive = false;
};

/// Within a recursive union: the rows of the last round.
struct previous_round {
  /// One for each of `sources`, and then one that numbers the rows.
  column_list columns;
  /// The union's own columns.
  column_list sources;
};

/// Gives `columns`, from its input's `sources`. All those in a step that have the very same input compute it
/// once.
struct shared {
  column_list columns;
  column_list sources;
};

/// Its input's other rows are hidden from the reader, so nothing that can fail may be moved below it.
struct barrier {};

enum class move_kind : std::uint8_t { shuffle, broadcast, gather, deal };

/// Only the planner adds these.
struct move {
  move_kind kind = move_kind::gather;
  column_list keys;
  /// Where the input is computed: on one node or, if unset, on every compute node.
  std::optional<std::uint32_t> source_node;
  double expected_rows = 0;
  /// For a shuffle whose key has one very common value: the rows with that hash are dealt to the nodes, or
  /// else copied to each.
  std::optional<std::uint64_t> heavy_hash;
  bool copies_heavy = false;
};

}  // namespace op

struct relation {
  std::variant<op::scan, op::single_row, op::values, op::filter, op::compute, op::expand, op::join, op::apply,
               op::aggregate, op::window, op::top, op::union_all, op::previous_round, op::shared, op::barrier,
               op::move>
      node;
  std::vector<relation_ptr> inputs;
  /// All that it can give.
  column_set columns;
  /// The columns of an enclosing query or recursion that it uses. With any, it cannot run alone.
  column_set outer;
  /// The levels in this tree, and the nodes, counting a shared one each time.
  std::uint32_t height = 1;
  std::size_t size = 1;

  template <class Node>
  const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

/// Throws if the tree grows past what the planner and the engine can take, as views within views can make it.
relation_ptr make_relation(decltype(relation::node) node, std::vector<relation_ptr> inputs = {});
/// Those that the node itself reads.
column_set columns_used_by(const relation& rows);
/// The rows of a recursion's last round, if `rows` still has their columns.
const op::previous_round* previous_round_in(const relation& rows);

/// The types of a query's columns, by id, and names for showing them.
/// Every stage keeps asking for types, so this is also where a cancelled statement's planning stops.
class column_types {
 public:
  column_types() = default;
  explicit column_types(std::stop_token cancel) : cancel_(std::move(cancel)) {}

  void stop_if_cancelled() const { tsql::stop_if_cancelled(cancel_); }
  column_id add(sql_type type, std::string name = {}) {
    stop_if_cancelled();
    columns_.emplace_back(type, std::move(name));
    return columns_.size() - 1;
  }
  sql_type operator[](column_id id) const {
    stop_if_cancelled();
    return columns_.at(id).first;
  }
  scalar reference(column_id id) const { return make_column(id, (*this)[id]); }
  std::string name_of(column_id id) const;
  std::size_t size() const { return columns_.size(); }
  void suggest_name(column_id id, const std::string& name);
  /// Says that the columns from `first` to the latest are those of a table that the query calls by that name.
  void name_table(column_id first, std::string name, bool is_alias) {
    tables_.push_back({first, static_cast<column_id>(size()), std::move(name), is_alias});
  }
  /// What the query calls the column's table. Empty if there is none, or it could be no other.
  std::string_view table_of(column_id id) const;

  /// The column that holds `expression`: the one that it names, or one added to `computed`.
  column_id column_for(scalar expression, op::compute& computed);

 private:
  struct named_table {
    column_id first = 0;
    column_id end = 0;
    std::string name;
    bool is_alias = false;
  };

  std::vector<std::pair<sql_type, std::string>> columns_;
  std::vector<named_table> tables_;
  std::stop_token cancel_;
};

/// `input` itself, if there is nothing to compute or to test.
relation_ptr with_computed(relation_ptr input, op::compute computed);
relation_ptr with_filter(relation_ptr input, std::vector<scalar> conditions);

struct output_column {
  std::string name;
  column_id id = 0;
  scalar_notes notes;
};

struct bound_select {
  relation_ptr root;
  std::vector<output_column> outputs;
  /// Still to be applied to `root`, so that the nodes' sorted streams can be merged without a move.
  op::top arrangement;
};

}  // namespace sixty::sql
