#include "actors/lib/segment/row_sorter.hpp"

#include <algorithm>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/vectors/ordering.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::parquet {
namespace {

/// The merge holds one piece of each lot.
constexpr std::size_t piece_size = 32 * kibibyte;

/// Copies rows into batches of a given size.
class batch_maker {
 public:
  batch_maker(const std::vector<sql_type>& types, std::size_t size, std::function<void(const batch&)> take)
      : types_(types), size_(size), take_(std::move(take)), columns_(builders_for(types)) {}

  void add(const batch& source, std::size_t row) {
    std::size_t filled = 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].append_from(source.columns[i], row);
      filled += columns_[i].values.size() + columns_[i].text.size();
    }
    if (filled >= size_) flush();
  }

  void flush() {
    if (columns_[0].rows() > 0) take_(finish_batch(std::exchange(columns_, builders_for(types_))));
  }

 private:
  const std::vector<sql_type>& types_;
  std::size_t size_;
  std::function<void(const batch&)> take_;
  std::vector<column_builder> columns_;
};

std::size_t size_of_row(const batch& rows, std::size_t row) {
  std::size_t size = 0;
  for (const auto& column : rows.columns) {
    size += width_of(column.held) + (column.held == layout::bytes ? column.bytes_at(row).size() : 0);
  }
  return size;
}

/// The batch has to be a copy, whose arrays are aligned and have slack.
std::vector<std::uint32_t> places_in_order(const batch& rows, const std::vector<merge_key>& order) {
  std::vector<vectors::column_buffer> views(order.size());
  std::vector<vectors::ordering::key> keys;
  keys.reserve(order.size());
  for (const auto& [position, descending] : order) {
    const column_view& source = rows.columns[position];
    vectors::column values{.held = source.held, .values = source.values.data()};
    if (!source.nulls.empty()) values.nulls = reinterpret_cast<const std::uint8_t*>(source.nulls.data());
    if (source.held == layout::bytes) values.packed_text = source.text.data();
    keys.push_back({flatten(values, rows.rows, views[keys.size()]), descending});
  }
  vectors::ordering sorter;
  sorter.sort(keys, rows.rows);
  return {sorter.rows().begin(), sorter.rows().end()};
}

}  // namespace

row_sorter::row_sorter(std::vector<sql_type> types, std::vector<merge_key> order, std::size_t batch_size,
                       storage::spill_space& disk)
    : types_(std::move(types)),
      keyed_types_(types_),
      order_(std::move(order)),
      batch_size_(batch_size),
      file_(disk) {
  for (auto& [position, descending] : order_) {
    if (!functions::needs_comparison_key(types_.at(position))) continue;
    keyed_types_.push_back(functions::comparison_key_type(types_[position]));
    keyed_.push_back(std::exchange(position, keyed_types_.size() - 1));
  }
}

std::vector<column_builder> row_sorter::comparison_keys(const batch& rows) const {
  auto keys = builders_for(std::span(keyed_types_).subspan(types_.size()));
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const sql_type& type = types_[keyed_[i]];
    const functions::kernel key_of =
        functions::make_kernel({operation::comparison_key, "", {type}, functions::comparison_key_type(type)});
    value given;
    value key;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      rows.columns[keyed_[i]].read(row, given);
      key.null = given.null;
      if (!given.null) key_of({&given, 1}, key);
      keys[i].append(key);
    }
  }
  return keys;
}

void row_sorter::sort_lot(std::span<const batch> lot, const std::vector<sql_type>& types, std::size_t size,
                          const std::function<void(const batch&)>& take) const {
  batch rows = concatenate(lot);
  const batch keys = keyed_.empty() ? batch() : finish_batch(comparison_keys(rows));
  rows.columns.insert(rows.columns.end(), keys.columns.begin(), keys.columns.end());
  const std::vector<std::uint32_t> places = places_in_order(rows, order_);
  rows.columns.resize(types.size());
  std::size_t first = 0;
  std::size_t filled = 0;
  for (std::size_t end = 1; end <= places.size(); ++end) {
    filled += size_of_row(rows, places[end - 1]);
    if (filled < size && end < places.size()) continue;
    take(select_rows(rows, std::span(places).subspan(first, end - first)));
    first = end;
    filled = 0;
  }
}

void row_sorter::sort(std::span<const batch> lot, const std::function<void(const batch&)>& take) const {
  sort_lot(lot, types_, batch_size_, take);
}

void row_sorter::add(std::span<const batch> lot) {
  std::unique_lock lock(mutex_, std::defer_lock);
  sort_lot(lot, keyed_types_, piece_size, [&](const batch& piece) {
    if (!lock) lock.lock();
    pieces_.push_back(file_.write(piece));
  });
  if (lock) lot_ends_.push_back(pieces_.size());
}

void row_sorter::drain(const std::function<void(const batch&)>& take) {
  struct cursor {
    batch piece;
    std::size_t next_piece = 0;
    std::size_t end = 0;
    std::size_t row = 0;
  };
  std::vector<std::unique_ptr<cursor>> lots;
  lots.reserve(lot_ends_.size());
  for (std::size_t first = 0; const std::size_t end : lot_ends_) {
    lots.push_back(std::make_unique<cursor>(file_.read(pieces_[first]), first + 1, end));
    first = end;
  }
  const auto is_later = [&](const auto& left, const auto& right) {
    return goes_before(order_, right->piece, right->row, left->piece, left->row);
  };
  std::ranges::make_heap(lots, is_later);
  batch_maker merged(types_, batch_size_, take);
  while (!lots.empty()) {
    std::ranges::pop_heap(lots, is_later);
    cursor& first = *lots.back();
    // Neighbours often have one key, and then the heap need not change.
    do {
      merged.add(first.piece, first.row);
    } while (++first.row < first.piece.rows && !is_later(lots.back(), lots.front()));
    if (first.row == first.piece.rows && first.next_piece == first.end) {
      lots.pop_back();
      continue;
    }
    if (first.row == first.piece.rows) {
      first = {file_.read(pieces_[first.next_piece]), first.next_piece + 1, first.end};
    }
    std::ranges::push_heap(lots, is_later);
  }
  merged.flush();
}

}  // namespace sixty::parquet
