#include "actors/lib/exec/segment_lookahead.hpp"

#include <algorithm>

#include "actors/lib/functions/evaluator.hpp"
#include "messages/base/error.hpp"

namespace sixty::exec {

struct segment_lookahead::needs {
  void fetch(const scanned_segment& segment) const {
    const auto opened = access.open(segment);
    const auto is_stored = [&](std::int32_t id) { return id != row_id_column && id <= segment.last_column; };
    std::vector<std::size_t> groups;
    for (std::size_t group = 0; group < opened->row_groups().size(); ++group) {
      std::vector<std::optional<vectors::value_range>> ranges;
      ranges.reserve(column_ids.size());
      for (const std::int32_t id : column_ids)
        ranges.push_back(is_stored(id) ? opened->range_of(group, id) : std::nullopt);
      if (std::ranges::all_of(conditions,
                              [&](const scalar& each) { return functions::may_hold(each, ranges); }))
        groups.push_back(group);
    }
    std::vector<std::int32_t> stored;
    std::ranges::copy_if(column_ids, std::back_inserter(stored), is_stored);
    opened->fetch(groups, stored);
  }

  segment_access access;
  std::vector<scalar> conditions;
  std::vector<std::int32_t> column_ids;
};

segment_lookahead::segment_lookahead(const step_input& input, std::vector<scalar> conditions,
                                     std::vector<std::size_t> order, segment_access access)
    : input_(input), order_(std::move(order)) {
  needs wanted{std::move(access), std::move(conditions)};
  for (const auto& each : input.columns) wanted.column_ids.push_back(each.id);
  needs_ = std::make_shared<const needs>(std::move(wanted));
  fill_window();
}

void segment_lookahead::note_opened(std::size_t segment) {
  const std::scoped_lock lock(mutex_);
  ++opened_;
  bytes_opened_ += input_.segments[segment].file.bytes;
  fill_window();
}

void segment_lookahead::fill_window() {
  constexpr std::size_t most_ahead = 128;
  while (started_ < std::min(order_.size(), opened_ + most_ahead) &&
         bytes_started_ <= bytes_opened_ + needs_->access.window) {
    const scanned_segment& next = input_.segments[order_[started_++]];
    bytes_started_ += next.file.bytes;
    needs_->access.submit_fetch(
        [wanted = std::weak_ptr(needs_),
         segment = scanned_segment{.file = next.file, .last_column = next.last_column}] {
          // The scan will hear of any fault when it comes to read.
          if (const auto still = wanted.lock()) attempt([&] { still->fetch(segment); });
        });
  }
}

}  // namespace sixty::exec
