#pragma once

#include "messages/catalog/snapshot.hpp"

// A materialized view is stored in parts, each of which says what it was worked out from. Its rows are those
// of the parts that still hold, and what its query gives for the segments that those leave out. So no change,
// and no race between commits, can make it wrong.
namespace sixty::schema {

using part_list = std::vector<std::shared_ptr<const view_part>>;

struct view_coverage {
  /// Given a `definition`, the parts that have another do not hold.
  view_coverage(const materialization& view, const snapshot& catalog,
                std::optional<std::uint64_t> definition = std::nullopt);

  /// Whether a commit should work out the `uncovered` segments. Readers can afford to do a few rows
  /// themselves.
  bool is_behind() const;
  /// The storage's segments that have the rows of these parts.
  segment_list segments_of(const part_list& parts) const;

  /// What should become one new part next: the last of the parts that hold, and the first of the uncovered
  /// segments.
  struct fold {
    part_list absorbed;
    segment_list segments;
    /// But for its own segments.
    view_part made;
  };
  fold next_fold(std::uint64_t definition) const;

  table_ptr storage;
  std::vector<table_ptr> tables;
  /// The place among `tables` of the one that the parts divide.
  std::uint32_t leader = 0;
  part_list holding;
  std::vector<std::int64_t> outdated;
  segment_list uncovered;
  std::uint64_t uncovered_rows = 0;
};

/// The materialized views that are enabled, and that read or are stored in one of those tables.
std::vector<const object_rule*> views_over(const std::set<object_id>& tables, const snapshot& catalog);

}  // namespace sixty::schema
