#pragma once

#include "actors/lib/exec/window_place.hpp"

// The functions of a window. Each is made anew once the rows are sorted, and its plan and type outlast it.
namespace sixty::exec {

using call_ptr = std::unique_ptr<window_call>;

/// Ranks, tiles and shares, which need no values but the keys.
call_ptr make_ranking_call(const physical::call& plan);
/// `lag` and `lead`, and `first_value` and `last_value` unless they ignore NULLs.
call_ptr make_offset_call(const physical::call& plan, sorted_rows& all);
/// DISTINCT over a frame that values can leave. It groups each frame anew, so its time grows with the frames'
/// size.
call_ptr make_sliding_distinct_call(const physical::call& plan, const sql_type& argument,
                                    const sql_type& result, sorted_rows& all);
/// COUNT(DISTINCT) over such a frame, in constant time for each row. Its arguments are the value, and the
/// numbers in the partition of the rows before and after that have the same.
call_ptr make_distinct_count_call(const physical::call& plan, sorted_rows& all);
/// STRING_AGG.
call_ptr make_list_call(const physical::call& plan, const sql_type& result, sorted_rows& all);
/// The others. The partitions are in the order of a percentile's argument. A call that is `distinct` has a
/// last argument that is 1 in the first row of each value.
call_ptr make_frame_call(const physical::call& plan, const sql_type& result, sorted_rows& all);

/// Those rows of a column of integers, flat and in 64 bits.
vectors::column as_bigints(vectors::chunk& rows, std::size_t position, byte_buffer& into);

}  // namespace sixty::exec
