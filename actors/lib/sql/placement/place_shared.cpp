#include "actors/lib/sql/placement/place_shared.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/place.hpp"
#include "actors/lib/sql/placement/place_union.hpp"

namespace sixty::sql::placer {
namespace {

bool reads_shared(const relation& rows) {
  return rows.as<op::shared>() != nullptr ||
         std::ranges::any_of(rows.inputs, [](const auto& input) { return reads_shared(*input); });
}

/// A move that leaves the rows where they are, if there is one.
placed kept(const planning& context, placed rows, const column_list& read) {
  if (rows.where.what == placement::kind::hashed) {
    column_list keys;
    for (const auto& alike : rows.where.keys) {
      const auto key = std::ranges::find_first_of(read, alike);
      if (key != read.end() || !alike.empty()) keys.push_back(key != read.end() ? *key : *alike.begin());
    }
    if (keys.size() == rows.where.keys.size()) return context.shuffle(rows, keys);
  }
  if (rows.where.is_distributed()) return context.deal(rows);
  // Replicated rows are the same wherever they are computed, but a chain of them would double at each link.
  if (rows.where.what == placement::kind::replicated && !reads_shared(*rows.root)) return rows;
  rows.root = make_relation(op::move{.source_node = control_node, .expected_rows = rows.rows}, {rows.root});
  rows.where = {placement::kind::gathered};
  return rows;
}

}  // namespace

placed place_shared(const planning& context, const op::shared& shared, const relation_ptr& input) {
  if (!context.shared_inputs.contains(input)) {
    placed rows = kept(context, place(context, input), shared.sources);
    // It is paid for once, whichever way its readers are joined.
    rows.cost = 0;
    context.shared_inputs.emplace(input, std::move(rows));
  }
  placed rows = context.shared_inputs.at(input);
  rows.root = make_relation(shared, {rows.root});
  rows.where = as_seen_above(std::move(rows.where), shared.sources, shared.columns);
  return rows;
}

}  // namespace sixty::sql::placer
