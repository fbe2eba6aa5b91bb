#include "actors/lib/sql/optimizer/rewrite.hpp"

#include "actors/lib/sql/optimizer/drop_unread.hpp"
#include "actors/lib/sql/optimizer/first_numbers.hpp"
#include "actors/lib/sql/optimizer/guard_keys.hpp"
#include "actors/lib/sql/optimizer/push_conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/totals_from_metadata.hpp"

namespace sixty::sql::optimizer {

void rewrite(bound_select& select, column_types& types) {
  column_set read;
  for (const auto& output : select.outputs) read.insert(output.id);
  for (const auto& key : select.arrangement.order) read.insert(key.column);
  select.root = drop_unread(push_conditions(select.root, types), std::move(read), types);
  select.root = rewrite_upwards(
      select.root, [&](const relation_ptr& node) { return totals_from_metadata(guard_keys(node), types); });
  number_only_first_rows(select);
}

}  // namespace sixty::sql::optimizer
