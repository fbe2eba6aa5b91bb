#pragma once

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql {

/// All that decides what a bound query gives. Names, spacing and aliases do not count.
struct fingerprint {
  fingerprint(const bound_select& select, const column_types& types);

  /// Two queries with the same bytes give the same rows from the same versions of their tables.
  std::string bytes;
  /// One for each scan.
  std::vector<table_ptr> tables;
  /// It gives other rows each time even so.
  bool is_volatile = false;
};

}  // namespace sixty::sql
