#pragma once

#include <set>

#include "messages/catalog/schema.hpp"
#include "messages/catalog/segment.hpp"

// Moving a segment's rows out of, into and between partitions, with no change to its file.
namespace sixty::schema {

using partition_set = std::set<std::uint32_t>;

// These two leave the other rows out. They give null if no live row would remain.
segment_ptr part_in(const segment_ptr& whole, const partition_set& partitions);
segment_ptr part_outside(const segment_ptr& whole, const partition_set& partitions);

/// What a table holds of a file once `part` has entered one of its partitions. `held` is what it held before,
/// or null.
segment_ptr with_entered(const segment* held, const segment& part, const table_definition& table,
                         std::uint32_t partition);
/// With `shift` added to the numbers of the partitions from `first` on.
segment_ptr with_shifted(const segment_ptr& before, std::uint32_t first, std::int32_t shift);

// The catalog does not store the marks of rows that are left out, since the runs imply them.
row_marks own_marks(const segment& marked);
void mark_left_out(segment& unmarked);

}  // namespace sixty::schema
