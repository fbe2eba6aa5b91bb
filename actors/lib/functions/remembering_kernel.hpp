#pragma once

#include "actors/lib/functions/partial_kernel.hpp"

// A column has few different days, so what depends only on the day is asked of the row function once for
// each.
namespace sixty::functions {

/// Whether the type's values are ticks from 0001-01-01.
inline bool holds_ticks(const sql_type& type) { return type.counts_days() || type.id == type_id::datetime2; }

enum class time_of_day : std::uint8_t { ignored, added_to_result };

/// For a call with one operand that is not constant: a whole number, a date, or a date with a time of which
/// only the day counts. Nothing for any other.
quick_way remembering_way(const scalar& call, time_of_day time = time_of_day::ignored);

}  // namespace sixty::functions
