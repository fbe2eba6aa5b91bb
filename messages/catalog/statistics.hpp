#pragma once

#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/types/value.hpp"

namespace sixty {

/// The rows that equal a key, and those between it and the step before.
struct histogram_step {
  bool is_null = false;
  /// The value, in its column's layout.
  std::string key;
  std::uint64_t equal_rows = 0;
  std::uint64_t range_rows = 0;
  std::uint64_t range_values = 0;

  value key_as(layout held) const {
    if (is_null) return {};
    value read = value::of_bytes(key);
    if (held != layout::bytes) load_value(held, key.data(), 0, read);
    return read;
  }
  SIXTY_FIELDS(is_null, key, equal_rows, range_rows, range_values)
};

struct statistics_column {
  std::int32_t column_id = 0;
  /// Of this column together with those before it.
  std::uint64_t distinct_values = 0;
  SIXTY_FIELDS(column_id, distinct_values)
};

/// What CREATE STATISTICS makes. The histogram is of the first column, in ascending order.
struct named_statistics {
  std::string name;
  std::vector<statistics_column> columns;
  /// In UTC ticks.
  std::int64_t updated = 0;
  std::uint64_t rows = 0;
  /// The condition on the rows that were counted, as it was written, or empty for all.
  std::string filter;
  std::vector<histogram_step> steps;
  SIXTY_FIELDS(name, columns, updated, rows, filter, steps)
};

}  // namespace sixty
