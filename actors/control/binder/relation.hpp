#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/control/binder/scalar.hpp"
#include "messages/snapshot.hpp"

// The bound tree of a query. Nodes never change, so alternative plans can share them.
// A node passes on all of its inputs' columns, except that an aggregate gives only its keys and results.
namespace sixty {

struct relation;
using relation_ptr = std::shared_ptr<const relation>;

enum class aggregate_function : std::uint8_t { count_rows, count, sum, min, max };

struct aggregate_call {
  aggregate_function function = aggregate_function::count_rows;
  column_id argument = 0;
  bool distinct = false;
  column_id result = 0;
};

struct sort_key {
  column_id column = 0;
  bool descending = false;
};

namespace op {

struct scan {
  table_ptr table;
  /// One for each of the table's columns.
  std::vector<column_id> columns;
};

/// What a SELECT without FROM reads.
struct single_row {};

struct filter {
  std::vector<scalar> conditions;
};

struct compute {
  std::vector<std::pair<column_id, scalar>> columns;
};

/// A right join is bound as a left join with its sides swapped.
enum class join_kind : std::uint8_t { inner, left, full };

struct join {
  join_kind kind = join_kind::inner;
  std::vector<scalar> conditions;
};

struct aggregate {
  std::vector<column_id> keys;
  std::vector<aggregate_call> calls;
};

struct top {
  std::vector<sort_key> order;
  std::int64_t limit = 0;
};

enum class move_kind : std::uint8_t { shuffle, broadcast, gather };

/// Only the planner adds these.
struct move {
  move_kind kind = move_kind::gather;
  std::vector<column_id> keys;
  /// Where the input is computed: on one node or, if unset, on every compute node.
  std::optional<std::uint32_t> source_node;
};

}  // namespace op

struct relation {
  std::variant<op::scan, op::single_row, op::filter, op::compute, op::join, op::aggregate, op::top, op::move>
      node;
  std::vector<relation_ptr> inputs;
  /// All that it can give.
  column_set columns;
};

relation_ptr make_relation(decltype(relation::node) node, std::vector<relation_ptr> inputs = {});

/// The types of a query's columns, by id.
class column_types {
 public:
  column_id add(const sql_type& type) {
    types_.push_back(type);
    return types_.size() - 1;
  }
  const sql_type& operator[](column_id id) const { return types_.at(id); }
  scalar reference(column_id id) const { return make_column(id, types_.at(id)); }

  /// The column that holds `expression`: the one that it names, or one added to `computed`.
  column_id column_for(scalar expression, op::compute& computed);

 private:
  std::vector<sql_type> types_;
};

/// `input` itself, if there is nothing to compute or to test.
relation_ptr with_computed(relation_ptr input, op::compute computed);
relation_ptr with_filter(relation_ptr input, std::vector<scalar> conditions);

struct output_column {
  std::string name;
  column_id id = 0;
};

struct bound_select {
  relation_ptr root;
  std::vector<output_column> outputs;
  std::vector<sort_key> order;
  std::optional<std::int64_t> limit;
};

struct bound_query {
  bound_select select;
  column_types types;
};

}  // namespace sixty
