#include "actors/lib/sql/placement/column_needs.hpp"

#include <algorithm>

namespace sixty::sql::placer {
namespace {

void add_arguments(const aggregate_call& call, column_set& read) {
  read.insert(call.arguments.begin(), call.arguments.end());
  for (const auto& key : call.order) read.insert(key.column);
}

column_set sources_of(const column_list& columns, const column_list& sources, const column_set& needed) {
  column_set read;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (needed.contains(columns[i])) read.insert(sources[i]);
  }
  return read;
}

/// It may have columns that the input lacks.
column_set read_from_input(const relation& rows, std::size_t input, const column_set& needed) {
  if (const auto* all = rows.as<op::union_all>())
    return sources_of(all->columns, all->sources[input], needed);
  if (const auto* shared = rows.as<op::shared>()) return sources_of(shared->columns, shared->sources, needed);
  column_set read = needed;
  const auto add_calls = [&](const column_list& keys, const std::vector<aggregate_call>& calls) {
    read.insert(keys.begin(), keys.end());
    for (const auto& call : calls) {
      if (needed.contains(call.result)) add_arguments(call, read);
    }
  };
  if (const auto* compute = rows.as<op::compute>()) {
    for (const auto& [id, expression] : compute->columns) {
      if (needed.contains(id)) add_columns_of(expression, read);
    }
  } else if (const auto* aggregate = rows.as<op::aggregate>()) {
    add_calls(aggregate->keys, aggregate->calls);
  } else if (const auto* window = rows.as<op::window>()) {
    add_calls(window->partition, window->calls);
  } else {
    read.merge(columns_used_by(rows));
  }
  return read;
}

}  // namespace

column_needs find_needs(const relation& root, column_set wanted) {
  column_needs needs{{&root, std::move(wanted)}};
  std::vector<const relation*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const auto& input : nodes[i]->inputs) {
      if (needs.try_emplace(input.get()).second) nodes.push_back(input.get());
    }
  }
  // So each node comes after all those that read it.
  std::ranges::sort(nodes, std::greater(), &relation::height);
  for (const relation* rows : nodes) {
    column_set& needed = needs[rows];
    if (const auto* all = rows->as<op::union_all>(); all != nullptr && all->is_recursive)
      needed = rows->columns;
    for (std::size_t i = 0; i < rows->inputs.size(); ++i) {
      column_set& of_input = needs[rows->inputs[i].get()];
      for (const column_id id : read_from_input(*rows, i, needed)) {
        if (rows->inputs[i]->columns.contains(id)) of_input.insert(id);
      }
    }
  }
  return needs;
}

}  // namespace sixty::sql::placer
