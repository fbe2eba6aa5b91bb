#pragma once

#include <map>

#include "actors/lib/sql/ir/relation.hpp"

namespace sixty::sql::lowering {

/// How a fragment's rows are divided among a node's workers.
struct division {
  enum class kind : std::uint8_t {
    /// Not yet decided. Its leaves can be read by morsels, by partitions or whole.
    open,
    /// One worker has all the rows.
    single,
    /// Each worker has some, by no known rule, and that can no longer change.
    settled,
  };

  kind what = kind::open;
  /// While it is open: the partitions that its leaves have, and for each column that they are hashed on, the
  /// columns that hash alike.
  std::uint32_t partitions = 1;
  std::vector<column_set> keys;
  /// They are the distributions, and not an exchange's.
  bool is_by_distribution = false;
  /// An operator counts on having all of a partition's rows, so it cannot be read by morsels.
  bool needs_partitions = false;

  /// Whether one worker is sure to have all the rows that agree on `columns`, if it reads by partitions.
  bool keeps_together(const column_set& columns) const;
};

/// A scan's column, to which a join above could send a key filter.
struct filter_target {
  std::uint32_t scan = 0;
  std::uint32_t column = 0;
  /// The scan runs in the same worker and partition as the top of the fragment.
  bool is_near = true;

  auto operator<=>(const filter_target&) const = default;
};

/// Some operators that are still being added to, and what is known of the rows that the topmost gives.
struct fragment {
  std::uint32_t top = 0;
  column_list columns;
  division divided;
  /// The scans and `stored` operators whose way of reading is still open.
  std::vector<std::uint32_t> leaves;
  /// Rows that a filter on a column would drop may as well be dropped in these scans.
  std::map<column_id, std::set<filter_target>> targets;
  /// A scan may drop just some of the rows that a filter lacks. Beneath a total or an outer join that makes
  /// rows that the query never had, which last until the filter's own join drops them.
  bool filters_falsify = false;
  /// Those that have one value.
  column_set constants;
  /// Some of its tables' rows may have been left out.
  bool is_filtered = false;
  /// It ends with a partial aggregate, so another would gain nothing.
  bool is_reduced = false;

  /// Throws if it has no such column.
  std::uint32_t position_of(column_id id) const;
  physical::positions positions_of(const column_list& ids) const;
  /// The same expression, with positions in place of ids.
  scalar by_position(scalar expression) const;
  std::vector<scalar> by_position(std::vector<scalar> expressions) const;
  /// Gives up its targets if a false row could make one of these fail.
  void will_compute(std::span<const scalar> expressions);
  /// Its scans now run in another stage or for other partitions.
  void set_scans_apart();
};

}  // namespace sixty::sql::lowering
