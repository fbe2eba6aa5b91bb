#include "actors/lib/exec/code_memo.hpp"

#include <algorithm>

namespace sixty::exec {
namespace {

constexpr std::uint32_t not_known = no_id - 1;
/// Clearing an entry costs about this much less than looking a row up.
constexpr std::size_t most_entries_for_each_row = 32;
/// With more, few combinations of several columns would come twice.
constexpr std::size_t most_combinations = 8192;

}  // namespace

bool code_memo::covers(std::span<const vectors::column> columns, std::size_t rows) {
  std::size_t count = 1;
  for (const vectors::column& each : columns) {
    if (each.coded == nullptr) return false;
    count *= each.coded->size;
    if (columns.size() > 1 && count > most_combinations) return false;
  }
  const auto dictionary_of = [](const vectors::column& each) { return each.coded->id; };
  if (!std::ranges::equal(dictionaries_, columns, {}, {}, dictionary_of)) {
    dictionaries_.resize(columns.size());
    std::ranges::transform(columns, dictionaries_.begin(), dictionary_of);
    rows_seen_ = 0;
    ids_.clear();
  }
  rows_seen_ += rows;
  if (count > rows_seen_ * most_entries_for_each_row) return false;
  ids_.resize(count, not_known);
  return true;
}

void code_memo::combine(std::span<const vectors::column> columns, std::size_t rows) {
  combinations_.resize(std::max(rows, combinations_.size()));
  for (std::uint32_t scale = 0; const vectors::column& each : columns) {
    if (&each != columns.data()) scale = each.coded->size;
    with_codes(each, [&](const auto* codes) {
      vectors::vectorized([=, combined = combinations_.data()] {
        for (std::size_t row = 0; row < rows; ++row) combined[row] = combined[row] * scale + codes[row];
      });
    });
  }
}

vectors::row_list code_memo::recall(std::span<const vectors::column> columns, std::size_t rows,
                                    std::uint32_t* ids, per_row<std::uint32_t>& unknown) {
  combine(columns, rows);
  look_up(ids_.data(), combinations_.data(), rows, ids);
  std::size_t count = 0;
  for (const std::uint32_t row : rows_with_id(ids, rows, not_known, unknown)) {
    unknown[count] = row;
    count += std::exchange(ids_[combinations_[row]], no_id) == not_known;
  }
  return {unknown.data(), count};
}

}  // namespace sixty::exec
