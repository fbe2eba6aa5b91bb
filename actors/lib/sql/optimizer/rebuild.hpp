#pragma once

#include <functional>
#include <map>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::optimizer {

/// The node itself, if those are its inputs already.
relation_ptr with_inputs(const relation_ptr& node, std::vector<relation_ptr> inputs);

/// Applies one pass to nodes' inputs. The input of `op::shared` is done once, so that its uses still share
/// it.
class input_rewriter {
 public:
  using pass = std::function<relation_ptr(const relation_ptr&)>;

  relation_ptr operator()(const relation_ptr& node, const pass& rewritten);

 private:
  std::map<relation_ptr, relation_ptr> shared_;
};

/// Applies a rule to every node, inputs first.
relation_ptr rewrite_upwards(const relation_ptr& root, const input_rewriter::pass& rule);

/// Gives those columns, and no rows.
relation_ptr no_rows(const column_set& columns, const column_types& types);
bool has_no_rows(const relation& rows);
/// Adds those columns, with NULL in every row.
relation_ptr with_nulls(relation_ptr input, const column_set& columns, const column_types& types);

}  // namespace sixty::sql::optimizer
