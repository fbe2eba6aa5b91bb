#pragma once

#include "actors/lib/vectors/buffers.hpp"
#include "messages/batch/batch.hpp"

// Copies of a column in another form. Each may point into its source and into the buffer.
namespace sixty::vectors {

/// A batch's column, whose arrays have to be aligned and have slack.
column view_of(const column_view& stored, std::size_t rows);
/// Those rows. A constant or coded column stays so, and a packed one is unpacked.
column gather(const column& from, row_list rows, column_buffer& into);
/// The same column from row `first` on.
column from_row(column whole, std::size_t first);
/// The column itself, if it is flat already.
column flatten(const column& from, std::size_t rows, column_buffer& into);
/// A flat or constant column of integers in another layout, which has to have room for them.
column with_layout(const column& integers, std::size_t rows, layout wanted, byte_buffer& into);
/// Looks at every value of a flat column of integers. Nothing if some do not fit 64 bits, and a range whose
/// least is above its greatest if all are NULL.
std::optional<value_range> measure_range(const column& integers, std::size_t rows);

/// The places of the bytes that are 1, among bytes that are 0 or 1. `found` needs room for `count` and slack.
row_list rows_where(const std::uint8_t* mask, std::size_t count, std::uint32_t* found);
/// 0, 1, 2 and so on, for up to `chunk_rows`.
row_list first_rows(std::size_t count);

}  // namespace sixty::vectors
