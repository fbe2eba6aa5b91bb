#pragma once

#include "actors/lib/schema/partitions.hpp"
#include "messages/catalog/segment.hpp"
#include "messages/plan/flow.hpp"

// What becomes of rows for a table before they are routed.
namespace sixty {

/// For a target that marks rows. Leaves in `rows` those to store, and gives the column of ids.
batch take_marks(batch& rows);
std::uint64_t identities_wanted(const batch& rows, const flow_target& target);
/// Throws if the column's type runs out of values.
batch with_identities(const batch& rows, const flow_target& target, std::uint64_t first_ordinal);
void check_nulls(const batch& rows, const flow_target& target);
/// With one more column, which has each row's partition. With `groups_them`, each partition's rows are
/// together, so that round robin deals it evenly.
batch with_partitions(const batch& rows, const flow_target& target, const schema::partition_finder& finder,
                      bool groups_them);

}  // namespace sixty
