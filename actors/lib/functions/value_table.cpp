#include "actors/lib/functions/value_table.hpp"

#include <algorithm>
#include <numeric>

#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

constexpr std::size_t most_entries = 128 * kibibyte;
constexpr std::size_t most_memory = 4 * mebibyte;
/// More rows nearly always follow those that have come.
constexpr std::size_t entries_for_each_row = 4;
constexpr std::size_t most_runs = 4;

int128 size_of(vectors::value_range range) { return int128{range.greatest} - range.least + 1; }

}  // namespace

void value_table::code_set::assign(std::size_t size, const auto& is_member) {
  auto* table = vectors::array_in<mask_byte>(storage, size);
  members = table;
  runs.emplace();
  for (std::size_t code = 0; code < size; ++code) {
    table[code] = is_member(code) ? 1 : 0;
    if (table[code] == 0 || !runs) continue;
    if (code == 0 || table[code - 1] == 0) runs->push_back({{code, code}});
    runs->back().within.greatest = code;
    if (runs->size() > most_runs) runs.reset();
  }
}

const mask_byte* value_table::code_set::apply(const column& codes, std::size_t rows) {
  const column plain{.held = codes.held, .values = codes.values};
  if (runs && runs->empty()) return uniform_mask(false);
  if (runs && runs->size() == 1) return runs->front().apply(plain, rows, found);
  mask_byte* __restrict holds = copy_mask(uniform_mask(false), rows, found);
  if (runs) {
    for (const range_test& run : *runs) set_where(holds, run.apply(plain, rows, in_run), rows);
    return holds;
  }
  vectors::with_codes(codes, [=, table = members](const auto* places) {
#pragma GCC unroll 8
    for (std::size_t row = 0; row < rows; ++row) holds[row] = table[places[row]];
  });
  return holds;
}

value_table::value_table(const scalar& expression, std::size_t position)
    : expression_(expression), position_(position), results_(expression.type.held_as()) {}

bool value_table::prepare(const column& outline, std::size_t rows, std::size_t room) {
  room_ = std::min(room, most_memory);
  const std::uint64_t source = outline.coded != nullptr ? outline.coded->id : 0;
  if (std::exchange(source_, source) != source) {
    is_filled_ = has_failed_ = false;
    rows_without_ = 0;
    range_.reset();
  }
  if (has_failed_) return false;
  if (outline.coded == nullptr) return prepare_range(outline, rows);
  if (is_filled_) return true;
  rows_without_ += rows;
  const std::size_t size = outline.coded->size;
  return size <= std::min(most_entries, rows_without_ * entries_for_each_row) &&
         fill(outline.coded->entries, size);
}

bool value_table::prepare_range(const column& outline, std::size_t rows) {
  // A layout's own range may hold values that the type does not.
  if (!outline.range || size_of(*outline.range) <= 0 || size_of(*outline.range) > most_entries) return false;
  vectors::value_range wanted = *outline.range;
  if (range_) {
    const vectors::value_range both{std::min(wanted.least, range_->least),
                                    std::max(wanted.greatest, range_->greatest)};
    if (size_of(both) == size_of(*range_)) return true;
    if (size_of(both) <= most_entries) wanted = both;
  }
  rows_without_ += rows;
  const auto size = static_cast<std::size_t>(size_of(wanted)) + 1;
  if (size > 2 * rows_without_) return false;
  vectors::column_buffer entries;
  auto* numbers = vectors::array_in<std::uint64_t>(entries.values, size);
  std::iota(numbers, numbers + size, static_cast<std::uint64_t>(wanted.least));
  auto* nulls = vectors::array_in<mask_byte>(entries.nulls, size);
  std::fill_n(nulls, size, 0);
  nulls[size - 1] = 1;
  range_ = wanted;
  rows_without_ = 0;
  const column all{.held = layout::i64, .values = numbers, .nulls = nulls, .range = wanted};
  return fill(vectors::with_layout(all, size, vectors::narrowest_layout(wanted), codes_), size);
}

bool value_table::fill_from(const column& entries, std::size_t size) {
  if (!graph_) {
    graph_ =
        std::make_unique<expression_graph>([](std::size_t bytes) { return bytes <= 2 * most_memory; }, false);
    root_ = &graph_->add(expression_);
  }
  results_.clear();
  vectors::chunk rows;
  for (std::size_t first = 0; first < size; first += vectors::chunk_rows) {
    rows.reset(std::min(vectors::chunk_rows, size - first));
    for (std::size_t i = 0; i <= position_; ++i) rows.add(vectors::from_row(entries, first));
    results_.append(vectors::flatten(graph_->evaluate(*root_, graph_->start(rows)), rows.rows(), flat_),
                    rows.rows());
    if (results_.memory() > room_) return false;
  }
  if (graph_->text_memory() > mebibyte) graph_.reset();
  return true;
}

bool value_table::fill(const column& entries, std::size_t size) {
  is_filled_ = false;
  // Any error, and too much text as well, leaves the work to the rows.
  attempt([&] { is_filled_ = fill_from(entries, size); });
  has_failed_ = !is_filled_;
  if (has_failed_) {
    results_ = vectors::column_store(expression_.type.held_as());
    graph_.reset();
    return false;
  }
  dictionary_ = {vectors::new_dictionary_id(), size, results_.view()};
  const column& results = dictionary_.entries;
  first_null_ =
      results.nulls != nullptr ? std::find(results.nulls, results.nulls + size, 1) - results.nulls : size;
  if (expression_.type.id != type_id::bit) return true;
  const auto is_null = [&](std::size_t code) { return results.nulls != nullptr && results.nulls[code] != 0; };
  null_codes_.assign(size, is_null);
  true_codes_.assign(size,
                     [&](std::size_t code) { return !is_null(code) && results.as<mask_byte>()[code] != 0; });
  return true;
}

column value_table::look_up(const column& given, std::size_t rows) {
  column coded{.held = given.held, .values = given.values, .coded = &dictionary_};
  if (range_) {
    auto* codes = vectors::array_in<std::uint32_t>(codes_, rows);
    vectors::with_integer_type(given.held, [&]<class T>(T) {
      vectors::vectorized([=, numbers = given.as<T>(), first = static_cast<std::uint32_t>(range_->least),
                           nulls = given.nulls != nullptr ? given.nulls : uniform_mask(false),
                           last = static_cast<std::uint32_t>(dictionary_.size - 1)] {
        for (std::size_t row = 0; row < rows; ++row) {
          codes[row] =
              std::min((static_cast<std::uint32_t>(numbers[row]) - first) | -std::uint32_t{nulls[row]}, last);
        }
      });
    });
    coded.held = layout::i32;
    coded.values = codes;
  }
  const std::size_t reachable = range_ && given.nulls == nullptr ? dictionary_.size - 1 : dictionary_.size;
  const bool has_nulls = first_null_ < reachable;
  if (expression_.type.id == type_id::bit) {
    return truth_of(true_codes_.apply(coded, rows), has_nulls ? null_codes_.apply(coded, rows) : nullptr);
  }
  if (!range_ || dictionary_.entries.held == layout::bytes) return coded;
  column entries = dictionary_.entries;
  if (!has_nulls) entries.nulls = nullptr;
  return vectors::gather(entries, {coded.as<std::uint32_t>(), rows}, flat_);
}

}  // namespace sixty::functions
