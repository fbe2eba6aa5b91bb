#include "actors/lib/schema/shared_segments.hpp"

namespace sixty::schema {
namespace {

/// Calls `visit` with each run's place, its first row and its end, if it is or is not left out.
template <class Visitor>
void for_runs(const segment& shared, bool are_left_out, const Visitor& visit) {
  std::uint64_t first = 0;
  for (std::size_t i = 0; i < shared.runs.size(); first += shared.runs[i++].rows) {
    if ((shared.runs[i].partition == no_partition) == are_left_out)
      visit(i, first, first + shared.runs[i].rows);
  }
}

row_marks marks_of(const segment& stored) { return stored.deleted ? *stored.deleted : row_marks(); }

void set_marks(segment& stored, row_marks marks) {
  stored.deleted = marks.count > 0 ? std::make_shared<const row_marks>(std::move(marks)) : nullptr;
}

segment_ptr part_of(const segment_ptr& whole, const partition_set& partitions, bool keeps_listed) {
  const auto is_kept = [&](std::uint32_t partition) {
    return partitions.contains(partition) == keeps_listed;
  };
  if (!whole->is_shared()) return is_kept(whole->partition) ? whole : nullptr;
  std::size_t kept = 0;
  std::size_t dropped = 0;
  for (const auto& run : whole->runs) {
    if (run.partition != no_partition) ++(is_kept(run.partition) ? kept : dropped);
  }
  if (kept == 0 || dropped == 0) return kept == 0 ? nullptr : whole;
  const auto part = std::make_shared<segment>(*whole);
  for (auto& run : part->runs) {
    if (!is_kept(run.partition)) run.partition = no_partition;
  }
  mark_left_out(*part);
  return part->live_rows() > 0 ? part : nullptr;
}

}  // namespace

segment_ptr part_in(const segment_ptr& whole, const partition_set& partitions) {
  return part_of(whole, partitions, true);
}

segment_ptr part_outside(const segment_ptr& whole, const partition_set& partitions) {
  return part_of(whole, partitions, false);
}

segment_ptr with_entered(const segment* held, const segment& part, const table_definition& table,
                         std::uint32_t partition) {
  const auto made = std::make_shared<segment>(held != nullptr ? *held : part);
  if (part.is_shared()) {
    row_marks marks = marks_of(*made);
    const row_marks entering = marks_of(part);
    for_runs(part, false, [&](std::size_t i, std::uint64_t first, std::uint64_t end) {
      made->runs.at(i).partition = partition;
      marks.copy_from(entering, first, end);
    });
    set_marks(*made, std::move(marks));
  } else if (table.partitions && part.rows < segment::least_unshared_rows) {
    made->partition = no_partition;
    made->runs = {{partition, static_cast<std::uint32_t>(part.rows)}};
  } else {
    made->partition = partition;
  }
  return made;
}

segment_ptr with_shifted(const segment_ptr& before, std::uint32_t first, std::int32_t shift) {
  if (shift == 0 || !before->has_partition(first, UINT32_MAX)) return before;
  const auto made = std::make_shared<segment>(*before);
  const auto renumber = [&](std::uint32_t& partition) {
    if (partition != no_partition && partition >= first) partition += shift;
  };
  renumber(made->partition);
  for (auto& run : made->runs) renumber(run.partition);
  return made;
}

row_marks own_marks(const segment& marked) {
  row_marks marks = marks_of(marked);
  for_runs(marked, true, [&](std::size_t /*i*/, std::uint64_t first, std::uint64_t end) {
    marks.copy_from({}, first, end);
  });
  return marks;
}

void mark_left_out(segment& unmarked) {
  if (unmarked.own_rows() == unmarked.rows) return;
  row_marks marks = marks_of(unmarked);
  for_runs(unmarked, true,
           [&](std::size_t /*i*/, std::uint64_t first, std::uint64_t end) { marks.add_all(first, end); });
  set_marks(unmarked, std::move(marks));
}

}  // namespace sixty::schema
