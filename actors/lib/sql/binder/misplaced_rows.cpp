#include "actors/lib/sql/binder/misplaced_rows.hpp"

#include <algorithm>

#include "actors/lib/schema/partitions.hpp"
#include "actors/lib/sql/binder/partition_lists.hpp"

namespace sixty::sql::binder {

std::optional<tsql::script> alteration_in_steps(const tsql::alter_table_statement& written,
                                                const binding& context) {
  if (std::holds_alternative<tsql::alteration::rebuild>(written.action)) {
    return rebuild_by_partition(written, context);
  }
  const auto* moving = std::get_if<tsql::alteration::switch_rows>(&written.action);
  const auto* emptying = std::get_if<tsql::alteration::truncate>(&written.action);
  if (moving == nullptr && (emptying == nullptr || emptying->partitions.empty())) return std::nullopt;
  tsql::script steps;
  const auto place = [&](const tsql::dotted_name& name) {
    const table_ptr table = context.objects.table(name, "ALTER").table;
    const auto is_unsure = [&](const auto& each) {
      return schema::may_be_misplaced(*each, table->definition);
    };
    if (std::ranges::none_of(table->segments, is_unsure)) return;
    steps.instructions.push_back(
        {tsql::alter_table_statement{.table = name, .action = tsql::alteration::reorganize{}}, name.where});
  };
  place(written.table);
  if (moving != nullptr) place(moving->target);
  if (steps.instructions.empty()) return std::nullopt;
  steps.instructions.push_back({written, written.table.where});
  return steps;
}

}  // namespace sixty::sql::binder
