#pragma once

#include <vector>

#include "actors/lib/sql/ir/scalar.hpp"
#include "actors/lib/sql/parser/position.hpp"
#include "actors/lib/values/styles.hpp"

namespace sixty::sql::binder {

/// How a session writes dates as text: its SET DATEFORMAT and SET LANGUAGE.
struct date_spelling {
  date_order order = date_order::mdy;
  /// For language_at().
  std::size_t language = 0;
};

/// Where a conversion is written or implied. `binding::at` gives one.
struct cast_site {
  cast_site(tsql::position where, date_spelling dates) : where(where), dates(dates) {}

  tsql::position where;
  date_spelling dates;
};

/// For operands among which no date can meet text.
inline cast_site without_dates(tsql::position where = {}) { return {where, {}}; }

/// `how` is a cast or a try_cast, and a second operand is CONVERT's style.
scalar make_spelt_cast(operation how, const sql_type& result, std::vector<scalar> operands,
                       date_spelling dates);

}  // namespace sixty::sql::binder
