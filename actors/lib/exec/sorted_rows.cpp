#include "actors/lib/exec/sorted_rows.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk_rows;
using vectors::column;

/// A frame's two ends, its best value and the current row may each be in a block of their own.
constexpr std::size_t most_recent_blocks = 8;
constexpr std::size_t fewest_recent_blocks = 3;

std::vector<sql_type> with_marks(std::span<const sql_type> types) {
  std::vector<sql_type> all(types.begin(), types.end());
  all.push_back(sql_type::of(type_id::tinyint));
  return all;
}

sorted_rows::page part_of(sorted_rows::page whole, std::size_t skipped, std::size_t most) {
  whole.first += static_cast<std::int64_t>(skipped);
  whole.count = std::min(whole.count - skipped, most);
  whole.marks += skipped;
  whole.first_in_block += skipped;
  return whole;
}

}  // namespace

sorted_rows::sorted_rows(query_context& query, std::span<const sql_type> types, std::vector<merge_key> order,
                         std::size_t partition_keys, std::optional<rank_limit> limit)
    : query_(query),
      marked_types_(with_marks(types)),
      sorter_(query, types, std::move(order), partition_keys, limit),
      recent_memory_(query.memory) {}

void sorted_rows::clear() {
  sorter_.clear();
  size_ = 0;
  rows_at_a_time_ = chunk_rows;
  recent_.clear();
  recent_memory_.force(0);
  stored_.reset();
}

void sorted_rows::load(row_source& input) {
  clear();
  sorter_.sort(input);
  size_ = std::ssize(sorter_.order());
  if (sorter_.merged() == nullptr) return;
  store(*sorter_.merged());
  size_ = static_cast<std::int64_t>(stored_->rows());
  rows_at_a_time_ =
      std::clamp<std::size_t>(8 * sorter_.block_size() / (sorter_.longest_row() + 1), 1, chunk_rows);
  sorter_.clear();
}

void sorted_rows::store(row_source& merged) {
  stored_.emplace(query_, marked_types_, row_buffer::keeping::on_disk, sorter_.block_size());
  const std::vector<merge_key>& keys = sorter_.keys();
  key_bound previous(keys);
  byte_buffer buffer;
  vectors::chunk marked;
  while (vectors::chunk* rows = merged.next()) {
    auto* marks = vectors::array_in<std::uint8_t>(buffer, rows->rows());
    std::fill_n(marks, rows->rows(), vectors::same_keys);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const column values = (*rows)[keys[i].position];
      const vectors::row_mark mark = i < sorter_.group_keys() ? vectors::new_group : vectors::new_keys;
      if (previous.is_set() && marks[0] == vectors::same_keys &&
          compare_values(values, 0, previous.key(i), 0) != 0) {
        marks[0] = mark;
      }
      for (std::size_t row = 1; row < rows->rows(); ++row) {
        if (marks[row] == vectors::same_keys && compare_values(values, row, values, row - 1) != 0)
          marks[row] = mark;
      }
    }
    if (stored_->rows() == 0) marks[0] = vectors::new_group;
    previous.set(*rows, rows->rows() - 1);
    marked.reset(rows->rows());
    for (std::size_t i = 0; i + 1 < marked_types_.size(); ++i) marked.add_from(*rows, i);
    marked.add({.held = layout::u8, .values = marks});
    stored_->append(marked);
  }
  stored_->finish();
}

std::optional<vectors::value_range> sorted_rows::range_of(std::size_t position) const {
  return vectors::range_of(stored_ ? column{.held = layout_of(position)}
                                   : sorter_.held().columns[position].view());
}

sorted_rows::page sorted_rows::page_around(std::int64_t row) {
  query_.check_cancelled();
  const auto cut = [row](const page& whole) {
    return part_of(whole, (row - whole.first) / chunk_rows * chunk_rows, chunk_rows);
  };
  if (!stored_) return cut({0, static_cast<std::size_t>(size_), sorter_.marks()});

  const auto known =
      std::ranges::find_if(recent_, [&](const page& each) { return each.first <= row && row < each.end(); });
  if (known != recent_.end()) {
    std::rotate(known, known + 1, recent_.end());
    return cut(recent_.back());
  }
  std::size_t index = 0;
  for (std::size_t step = std::bit_floor(stored_->block_count()); step > 0; step /= 2) {
    if (index + step < stored_->block_count() &&
        std::cmp_less_equal(stored_->first_row_of(index + step), row))
      index += step;
  }
  auto block = stored_->block(index);
  recent_.push_back({static_cast<std::int64_t>(stored_->first_row_of(index)), block->rows,
                     block->columns.back().view().as<std::uint8_t>(), block});
  std::size_t bytes = 0;
  for (const page& each : recent_) bytes += each.block->memory();
  while (recent_.size() > most_recent_blocks ||
         (recent_.size() > fewest_recent_blocks && !recent_memory_.try_resize(bytes))) {
    bytes -= recent_.front().block->memory();
    recent_.erase(recent_.begin());
  }
  recent_memory_.force(bytes);
  return cut(recent_.back());
}

sorted_rows::page sorted_rows::page_from(std::int64_t row) {
  const page around = page_around(row);
  return part_of(around, row - around.first, rows_at_a_time_);
}

void sorted_rows::show(const page& rows, vectors::chunk& into) const {
  if (rows.block) return rows.block->show(rows.first_in_block, rows.count, into);
  sorter_.show(rows.first, rows.count, into);
}

column sorted_rows::copy_from_disk(std::size_t position, std::span<const std::int64_t> rows, fetched& into) {
  // In the order of the rows, so that no block is read twice.
  std::vector<std::uint32_t> wanted;
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != no_row) wanted.push_back(i);
  }
  std::ranges::sort(wanted, {}, [&](std::uint32_t i) { return rows[i]; });
  vectors::column_store& copies = into.copies.emplace(layout_of(position));
  std::vector<std::uint32_t> places;
  for (auto next = wanted.begin(); next != wanted.end();) {
    const page source = page_around(rows[*next]);
    places.clear();
    for (; next != wanted.end() && rows[*next] < source.end(); ++next) {
      const std::uint32_t place = source.first_in_block + (rows[*next] - source.first);
      if (places.empty() || places.back() != place) places.push_back(place);
      into.places[*next] = copies.rows() + places.size() - 1;
    }
    copies.append(gather(source.block->columns[position].view(), places, into.gathered), places.size());
  }
  return wanted.empty() ? vectors::null_column(layout_of(position)) : copies.view();
}

column sorted_rows::fetch(std::size_t position, std::span<const std::int64_t> rows, fetched& into) {
  into.places.assign(rows.size(), 0);
  const column source =
      stored_ ? copy_from_disk(position, rows, into) : sorter_.held().columns[position].view();
  if (!stored_) {
    const vectors::row_list order = sorter_.order();
    for (std::size_t i = 0; i < rows.size(); ++i) into.places[i] = order[std::max<std::int64_t>(rows[i], 0)];
  }
  column values = gather(source, into.places, into.gathered);
  if (std::ranges::find(rows, no_row) == rows.end()) return values;
  values = flatten(values, rows.size(), into.flattened);
  auto* nulls = vectors::array_in<std::uint8_t>(into.nulls, rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    nulls[i] = (rows[i] == no_row ? 1 : 0) | (values.nulls != nullptr ? values.nulls[i] : 0);
  }
  values.nulls = nulls;
  return values;
}

int sorted_rows::compare(std::size_t position, std::int64_t left, std::int64_t right) {
  if (!stored_) {
    const column values = sorter_.held().columns[position].view();
    return compare_values(values, sorter_.order()[left], values, sorter_.order()[right]);
  }
  const page one = page_around(left);
  const page other = page_around(right);
  return compare_values(one.block->columns[position].view(), one.first_in_block + (left - one.first),
                        other.block->columns[position].view(), other.first_in_block + (right - other.first));
}

}  // namespace sixty::exec
