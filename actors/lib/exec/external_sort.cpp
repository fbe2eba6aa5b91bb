#include "actors/lib/exec/external_sort.hpp"

#include <algorithm>
#include <numeric>

#include "actors/lib/exec/sort.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::chunk_rows;

/// Rows are numbered in 32 bits, and a larger run would sort no faster than it merges.
constexpr std::size_t most_held_rows = std::size_t{1} << 28;
constexpr std::size_t most_runs_merged = 64;
/// Fewer rows than this say too little of whether groups are large enough for a limit to drop any.
constexpr std::uint64_t fewest_grouped_rows_to_compact = 128 * 1024;

}  // namespace

external_sort::external_sort(query_context& query, std::span<const sql_type> types,
                             std::vector<merge_key> order, std::size_t group_keys,
                             std::optional<rank_limit> limit)
    : query_(query),
      types_(types),
      keys_(std::move(order)),
      group_keys_(group_keys),
      limit_(limit),
      memory_(query.memory),
      held_(types),
      ordering_([&query] { query.check_cancelled(); }),
      bound_(keys_) {}

std::size_t external_sort::block_size() const {
  return std::clamp(query_.memory.floor() / 16, 16 * kibibyte, 256 * kibibyte);
}

void external_sort::clear() {
  merged_.reset();
  runs_.clear();
  held_.clear();
  order_ = {};
  bound_.clear();
  longest_row_ = 0;
  // Small buffers are kept, since the next partition will need as much.
  if (most_held_bytes_ > query_.memory.floor()) {
    held_ = row_block(types_);
    ordering_.release();
    most_held_bytes_ = 0;
  }
  memory_.force(0);
}

void external_sort::sort(row_source& input) {
  clear();
  if (limit_) {
    if (limit_->highest == 0) return;
    rows_to_compact_at_ = 2 * std::min<std::uint64_t>(limit_->highest, most_held_rows);
    if (group_keys_ > 0) rows_to_compact_at_ = std::max(rows_to_compact_at_, fewest_grouped_rows_to_compact);
  }
  input.open();
  while (chunk* added = input.next()) {
    query_.check_cancelled();
    add(*added);
  }
  sort_held();
  if (runs_.empty()) return;
  spill();
  merge_runs();
}

void external_sort::add(chunk& added) {
  chunk* rows = &added;
  if (bound_.is_set()) {
    const auto before = bound_.rows_before(added, limit_->counted_as != aggregate_function::row_number);
    if (before.empty()) return;
    if (before.size() < added.rows()) {
      wanted_.select(added, before);
      rows = &wanted_;
    }
  }
  // Rows that come in the opposite order all pass the bound, and this saves fetching their other columns.
  if (limit_ && group_keys_ == 0 && limit_->highest < rows->rows() / 4) {
    sort_keys(rows->rows(), [&](std::size_t position) { return (*rows)[position]; });
    best_rows_.assign(order_.begin(), order_.end());
    best_.select(*rows, best_rows_);
    rows = &best_;
  }
  in_slices(*rows, [&](chunk& slice) { hold(slice); });
}

/// A chunk only points at its texts, and copies of them all may be far more than there is memory for.
void external_sort::in_slices(chunk& added, const std::function<void(chunk&)>& take) {
  const std::size_t rows = added.rows();
  std::vector<std::size_t> sizes;
  for (std::size_t position = 0; position < types_.size(); ++position) {
    if (types_[position].held_as() != layout::bytes) continue;
    sizes.resize(rows);
    const auto* texts = added.flat(position).as<std::string_view>();
    for (std::size_t row = 0; row < rows; ++row) sizes[row] += texts[row].size();
  }
  const std::size_t longest = sizes.empty() ? 0 : std::ranges::max(sizes);
  longest_row_ = std::max(longest_row_, longest);
  const std::size_t slice_size = 4 * block_size();
  if (longest * rows <= slice_size) return take(added);
  chunk slice;
  for (std::size_t begin = 0, end = 0; begin < rows; begin = end) {
    for (std::size_t size = 0; end < rows && size < slice_size; ++end) size += sizes[end];
    slice.reset(end - begin);
    for (std::size_t position = 0; position < types_.size(); ++position) {
      slice.add(from_row(added[position], begin));
    }
    take(slice);
  }
}

bool external_sort::reserve() {
  const std::size_t bytes = held_.memory() + held_.rows * vectors::ordering::bytes_for_each_row;
  most_held_bytes_ = std::max(most_held_bytes_, bytes);
  if (held_.rows < most_held_rows && memory_.try_resize(bytes)) return true;
  memory_.force(bytes);
  return false;
}

void external_sort::hold(chunk& added) {
  held_.append(added);
  const bool fits = reserve();
  if (fits && !(limit_ && held_.rows >= rows_to_compact_at_)) return;
  sort_held();
  if (order_.size() <= held_.rows / 2) {
    compact();
    if (!reserve()) {
      sort_held();
      spill();
    }
  } else if (fits) {
    rows_to_compact_at_ = 8 * held_.rows;
  } else {
    spill();
  }
}

void external_sort::sort_keys(std::size_t rows,
                              const std::function<vectors::column(std::size_t)>& column_at) {
  std::vector<vectors::ordering::key> keys;
  keys.reserve(keys_.size());
  for (const merge_key& key : keys_) keys.push_back({column_at(key.position), key.descending});
  ordering_.sort(keys, rows, group_keys_);
  order_ = ordering_.rows();
  if (limit_) drop_past_limit();
}

void external_sort::drop_past_limit() {
  std::uint32_t* rows = ordering_.rows().data();
  std::uint8_t* marked = ordering_.marks().data();
  const auto [counted_as, highest] = *limit_;
  std::size_t kept = 0;
  if (group_keys_ == 0 && counted_as == aggregate_function::row_number) {
    kept = std::min(order_.size(), highest);
  } else {
    std::uint64_t number = 0;
    std::uint64_t rank = 0;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const std::uint8_t mark = marked[i];
      const std::uint64_t same_group = mark == vectors::new_group ? 0 : ~std::uint64_t{0};
      number = (number & same_group) + 1;
      if (counted_as == aggregate_function::dense_rank) {
        rank = (rank & same_group) + (mark != vectors::same_keys ? 1 : 0);
      } else {
        rank = counted_as == aggregate_function::row_number || mark != vectors::same_keys ? number : rank;
      }
      rows[kept] = rows[i];
      marked[kept] = mark;
      kept += rank <= highest ? 1 : 0;
    }
  }
  has_reached_limit_ = kept < order_.size();
  order_ = order_.first(kept);
}

void external_sort::sort_held() {
  sort_keys(held_.rows, [&](std::size_t position) { return held_.columns[position].view(); });
  is_in_order_ = order_.size() == held_.rows && std::ranges::is_sorted(order_);
  if (!has_reached_limit_ || group_keys_ > 0) return;
  held_.show(order_.last(1), shown_);
  bound_.set(shown_, 0);
}

void external_sort::show(std::size_t first, std::size_t count, chunk& into) const {
  if (is_in_order_) return held_.show(first, count, into);
  held_.show(order_.subspan(first, count), into);
}

void external_sort::compact() {
  row_block kept(types_);
  for (std::size_t first = 0; first < order_.size(); first += chunk_rows) {
    show(first, std::min(chunk_rows, order_.size() - first), shown_);
    kept.append(shown_);
  }
  held_ = std::move(kept);
  rows_to_compact_at_ = std::max<std::uint64_t>(rows_to_compact_at_, (group_keys_ > 0 ? 4 : 2) * held_.rows);
}

void external_sort::spill() {
  row_buffer& run = runs_.emplace_back(query_, types_, row_buffer::keeping::on_disk, block_size());
  for (std::size_t first = 0; first < order_.size(); first += chunk_rows) {
    query_.check_cancelled();
    show(first, std::min(chunk_rows, order_.size() - first), shown_);
    in_slices(shown_, [&](chunk& slice) { run.append(slice); });
  }
  run.finish();
  order_ = {};
  held_ = row_block(types_);
  ordering_.release();
  most_held_bytes_ = 0;
  memory_.force(0);
}

source_ptr external_sort::merge_first(std::size_t count) {
  std::vector<source_ptr> readers;
  readers.reserve(count);
  for (std::size_t i = 0; i < count; ++i) readers.push_back(read_buffer(query_, runs_[i]));
  source_ptr merged = make_merge(query_, keys_, types_, std::move(readers));
  merged->open();
  return merged;
}

void external_sort::merge_runs() {
  // The merge has a block of each run, and asks for its own copy of them, which this leaves room for.
  const std::size_t bytes_for_run = 2 * (block_size() + longest_row_);
  std::size_t width = std::min(runs_.size(), most_runs_merged);
  while (width > 2 && !memory_.try_resize(2 * width * bytes_for_run)) width -= (width + 3) / 4;
  memory_.force(width * bytes_for_run);

  while (runs_.size() > width) {
    // One pass, which merges no more than it has to. The runs stay in the order in which their rows came.
    for (std::size_t left = runs_.size(); left > 0;) {
      const std::size_t count = std::min({width, left, runs_.size() - width + 1});
      row_buffer joined = count == 1 ? std::move(runs_.front())
                                     : row_buffer(query_, types_, row_buffer::keeping::on_disk, block_size());
      if (count > 1) {
        const source_ptr merged = merge_first(count);
        while (chunk* rows = merged->next()) joined.append(*rows);
        joined.finish();
      }
      for (std::size_t i = 0; i < count; ++i) runs_.pop_front();
      runs_.push_back(std::move(joined));
      left -= count;
    }
  }
  merged_ = merge_first(runs_.size());
}

}  // namespace sixty::exec
