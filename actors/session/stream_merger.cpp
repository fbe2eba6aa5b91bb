#include "actors/session/stream_merger.hpp"

#include <algorithm>
#include <limits>

#include "messages/base/error.hpp"

namespace sixty {
namespace {

constexpr std::int64_t most_rows_read_past_limit = 10'000;

void check_count(node_id node, std::uint64_t received, std::uint64_t sent) {
  if (received != sent) fail(errc::stream_broken, "Rows from node {} were lost on the way.", node);
}

}  // namespace

stream_merger::stream_merger(const std::vector<node_id>& nodes, std::vector<merge_key> order,
                             std::size_t shown_columns, std::optional<std::int64_t> limit, bool is_sorted)
    : order_(std::move(order)),
      shown_columns_(shown_columns),
      rows_left_(limit.value_or(std::numeric_limits<std::int64_t>::max())),
      reads_to_end_(limit <= most_rows_read_past_limit && is_sorted) {
  for (const node_id node : nodes) streams_[node];
}

void stream_merger::add(node_id node, std::uint64_t sequence, batch rows) {
  stream& from = streams_.at(node);
  check_count(node, from.received++, sequence);
  from.batches.push_back(std::move(rows));
}

void stream_merger::end(node_id node, std::uint64_t batches) {
  stream& from = streams_.at(node);
  check_count(node, from.received, batches);
  from.ended = true;
}

bool stream_merger::is_done() const {
  return (rows_left_ == 0 && !reads_to_end_) || std::ranges::all_of(streams_, [](const auto& each) {
           return each.second.ended && each.second.batches.empty();
         });
}

std::optional<stream_merger::merged> stream_merger::next() {
  std::vector<std::pair<node_id, stream*>> ready;
  for (auto& [node, each] : streams_) {
    if (!each.batches.empty()) ready.emplace_back(node, &each);
    if (each.batches.empty() && !each.ended && !order_.empty() && rows_left_ > 0) return std::nullopt;
  }
  if (ready.empty()) return std::nullopt;
  if (rows_left_ == 0) {
    ready[0].second->batches.pop_front();
    return merged{{}, ready[0].first};
  }
  merged made =
      order_.empty() || ready.size() == 1 ? take_whole(ready[0].first, *ready[0].second) : interleave(ready);
  rows_left_ -= made.rows.rows;
  return made;
}

stream_merger::merged stream_merger::take_whole(node_id node, stream& from) {
  batch rows = std::move(from.batches.front());
  from.batches.pop_front();
  rows.columns.resize(shown_columns_);
  const std::size_t first = std::exchange(from.next_row, 0);
  const std::size_t count = std::min<std::uint64_t>(rows.rows - first, rows_left_);
  return {count == rows.rows ? std::move(rows) : slice(rows, first, count), node};
}

stream_merger::merged stream_merger::interleave(const std::vector<std::pair<node_id, stream*>>& ready) {
  std::vector<column_builder> columns;
  columns.reserve(shown_columns_);
  for (std::size_t i = 0; i < shown_columns_; ++i) {
    columns.emplace_back(ready[0].second->batches.front().columns[i].held);
  }
  std::optional<node_id> drained;
  for (std::uint64_t taken = 0; taken < rows_left_ && !drained; ++taken) {
    const auto [node, first] = *std::ranges::min_element(ready, [&](const auto& a, const auto& b) {
      return goes_before(order_, a.second->batches.front(), a.second->next_row, b.second->batches.front(),
                         b.second->next_row);
    });
    const batch& source = first->batches.front();
    for (std::size_t i = 0; i < shown_columns_; ++i) {
      columns[i].append_from(source.columns[i], first->next_row);
    }
    if (++first->next_row < source.rows) continue;
    first->batches.pop_front();
    first->next_row = 0;
    drained = node;
  }
  return {finish_batch(std::move(columns)), drained};
}

}  // namespace sixty
